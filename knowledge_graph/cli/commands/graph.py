from typing import Any

import click

from knowledge_graph.cli.options import ANY_PATH, in_project, path_or_name, reports
from knowledge_graph.cli.output import coloured, say
from knowledge_graph.graph import diagrams, questions, wording
from knowledge_graph.graph.reports import Report
from knowledge_graph.runtime.project import Project


def show(report: Report) -> None:
    for notice in report["notices"]:
        say(coloured(notice, "yellow"), err=True)
    say(report.get("diagram") or "\n".join(wording.lines(report)))


class _Questions(click.Choice[str]):
    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return super().normalize_choice(choice, ctx).replace("neighbours", "neighbors")


def _one_of(*choices: str) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


@click.command("graph", no_args_is_help=True)
@click.argument("action", metavar="QUESTION", type=_Questions(questions.ACTIONS, False))
@click.argument("names", metavar="[NAME]…", nargs=-1, type=ANY_PATH)
@click.option(
    "--depth",
    type=click.IntRange(1, questions.MAX_DEPTH),
    help="How many links to follow: 1 for neighbors, 3 for impact.",
)
@click.option(
    "--direction",
    type=_one_of(*questions.DIRECTIONS),
    default="both",
    help="Follow links forwards (out), backwards (in) or both ways.",
)
@click.option("--type", "types", multiple=True, metavar="TYPE", help="Only links of this type.")
@click.option(
    "--kind", "kinds", multiple=True, metavar="KIND", help="Only module, file, rule or note."
)
@click.option("--by", type=_one_of(*questions.RANKINGS), default="pagerank", help="How hubs rank.")
@click.option("--inferred", is_flag=True, help="Count inferred links too.")
@click.option("--as-of", default="", metavar="DATE|REV", help="Answer from what was known then.")
@click.option("--limit", type=click.IntRange(1), default=questions.LIMIT, help="How many (20).")
@click.option("--format", "form", type=_one_of("text", *diagrams.FORMATS), help="Print a diagram.")
@reports(show)
@in_project
def command(project: Project, names: tuple[str, ...], form: str | None, **chosen: Any) -> Report:
    """Question the graph of modules, files, rules and notes.

    A NAME is a path or its end, an entry's id or a note's title.

    \b
    Questions:
      neighbors NAME   what is linked to it
      path NAME NAME   how two are connected
      impact NAME      what a change to it may reach, and by which links
      hubs             what the most else depends on or changes with
      bridges          what joins parts that are otherwise far apart
      communities      groups that belong together
      islands          what is linked to nothing else
      duplicates       entries that repeat one another
      conflicts        entries that contradict one another
      suggest          links for notes that have none
      inferred         links that follow from others
      stated           links made with `kg link`, ended ones too
      export           the whole graph, as Mermaid unless --format says otherwise

    \b
    Examples:
      kg graph impact src/auth/tokens.py
      kg graph hubs --kind module --as-of 2025-01-01
      kg graph neighbors src/auth --depth 2 --format mermaid
    """
    question = questions.Question(names=[path_or_name(project, name) for name in names], **chosen)
    if problem := questions.miscounted(question.action, names):
        raise click.UsageError(problem)
    report = questions.ask(project, question)
    is_read = not any(map(click.get_current_context().params.get, ("as_json", "expression")))
    if question.action == "export" and is_read and form in (None, "text"):
        form = "mermaid"
    draw = diagrams.FORMATS.get(form or "")
    return report | {"diagram": draw(report)} if draw else report
