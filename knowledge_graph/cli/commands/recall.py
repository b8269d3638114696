from collections.abc import Iterator

import click

from knowledge_graph.cli import past, piped
from knowledge_graph.cli.options import Report, in_project, reports, semantic_option
from knowledge_graph.cli.output import bold, dim, say
from knowledge_graph.core.dates import Period
from knowledge_graph.runtime.project import Project
from knowledge_graph.sessions import recall, wording
from knowledge_graph.sessions.reports import Answer
from knowledge_graph.sessions.scopes import SCOPES


class Shown(Answer):
    all_projects: bool


def show(report: Shown) -> None:
    hits = report["hits"]
    if report["reading"] and (verdict := wording.verdict(hits)):
        say(verdict)
    for hit in hits:
        elsewhere = f", in {hit['project']}" if report["all_projects"] else ""
        say(bold(hit["short"]), dim(wording.citation(hit) + elsewhere))
        if hit["goal"] and not hit["excerpt"].startswith(hit["goal"].rstrip("…")):
            say(" ", dim(f"Goal: {hit['goal']}"))
        say(" ", hit["excerpt"])
        if hit["fix"]:
            say("  →", hit["fix"])
    if hits:
        more = f"kg sessions {hits[0]['short']} --from {hits[0]['turn']}"
        say(dim(f"Read on: {more}{' --all-projects' if report['all_projects'] else ''}"))
    past.show_remarks(report)


@click.command("recall")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=8, help="How many sessions (8).")
@click.option(
    "--scope", type=click.Choice(SCOPES, False), multiple=True, help="Only turns of this sort."
)
@click.option("--role", type=click.Choice(recall.ROLES, False), multiple=True, help="Only theirs.")
@semantic_option
@past.all_projects_option
@reports(show)
@past.in_period
@in_project
def command(
    project: Project,
    words: tuple[str, ...],
    limit: int,
    scope: tuple[str, ...],
    role: tuple[str, ...],
    period: Period,
    all_projects: bool,
    semantic: bool | None,
) -> Report | Iterator[Report]:
    """Search past sessions, whichever agent ran them.

    With - for TEXT, answers each line of standard input with a line of JSON. Each of its `hits`
    has `session`, `excerpt` and `score`, and for a failed command its `fix`.

    \b
    Examples:
      kg recall how did we fix the flaky login test
      kg recall ImportError --scope errors --since 2w
    """
    filters = recall.Filters(scope, role, period)

    def answers(questions: Iterator[str]) -> Iterator[Report]:
        with recall.opened(project, all_projects, semantic) as sessions:
            for question in questions:
                found = sessions.ask(question.strip(), limit, filters)
                yield {**found, "all_projects": all_projects}

    if words == ("-",):
        return answers(piped.lines())
    (answer,) = answers(iter([" ".join(words)]))
    return answer
