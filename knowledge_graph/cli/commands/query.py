import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import click

from knowledge_graph.cli import piped
from knowledge_graph.cli.options import in_project, project_path, reports, semantic_option
from knowledge_graph.cli.output import bold, coloured, dim, say, table
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.search.postings import Postings
from knowledge_graph.search import query, repository_reports, unanswered
from knowledge_graph.search.answers import Answer, Explanation

_DOCUMENTS_A_SECOND = 2000


def show(report: Answer) -> None:
    if "unanswered" in report:
        table([(f"{t['count']}×", " | ".join(t["wordings"])) for t in report["unanswered"]], 0)
    for notice in report["notices"]:
        say(coloured(notice, "yellow"))
    for hit in report["hits"]:
        details = [*query.own_id(hit), query.standing(hit)]
        say(bold(repository_reports.place(hit)), dim(", ".join(details)))
        say(" ", hit["excerpt"])
        if changed := repository_reports.files_line(hit):
            say(" ", dim(changed))
        if "explain" in hit:
            say(" ", dim(_explanation(hit["score"], hit["explain"])))


def _explanation(score: float, explain: Explanation) -> str:
    parts = " + ".join(f"{name} {part:.2f}" for name, part in explain["sum"].items() if part)
    priors = "".join(f" × {name} {f:.2f}" for name, f in explain["times"].items() if f != 1)
    return f"{score:.2f} = ({parts}){priors}; matched: {' '.join(explain['terms']) or 'no word'}"


@click.command("query")
@click.argument("words", metavar="TEXT", nargs=-1)
@click.option("--limit", type=click.IntRange(1, 1000), default=query.LIMIT, help="How many (8).")
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice(query.KINDS, case_sensitive=False),
    help="Only this kind.",
)
@click.option(
    "--category", "categories", multiple=True, help="Only this category of note or section of rule."
)
@click.option("--tag", "tags", multiple=True, help="Only notes with this tag.")
@click.option("--path", "paths", multiple=True, help="Only what is in or about this path.")
@click.option("--explain", is_flag=True, help="Show what each score is made of.")
@click.option("--diverse", is_flag=True, help="Move down hits that repeat an earlier one.")
@click.option("--expand", is_flag=True, help="Add what is linked to the best hits.")
@semantic_option
@click.option("--unanswered", "gaps", is_flag=True, help="List the questions that nothing covers.")
@reports(show)
@in_project
def command(
    project: Project, words: tuple[str, ...], paths: tuple[str, ...], gaps: bool, **chosen: Any
) -> Answer | Iterator[Answer]:
    """Search rules, notes, commits, docs, comments and past sessions, and cite the best excerpts.

    With - for TEXT, read a question a line from stdin, and print one JSON answer a line.
    Filters may be repeated.

    \b
    Examples:
      kg query how do sessions expire
      kg query why do we retry twice --kind commit
      kg query tokens --category prohibition --path src/auth --explain
    """
    options = query.Options(paths=[project_path(project, path) for path in paths], **chosen)
    if gaps:
        with query.opened(project, query.Options(semantic=False)) as search:
            topics = unanswered.topics(project, search.covers, options.limit)
        return {"unanswered": topics, "hits": [], "notices": [] if topics else ["None so far."]}
    if not words:
        raise click.UsageError("give a question, or - to read questions from stdin.")
    if words == ("-",):
        return _answers(project, replace(options, patient=True))
    return query.ask(project, " ".join(words), options)


def _answers(project: Project, options: query.Options) -> Iterator[Answer]:
    """Lines that arrive together share one check that the index is current."""
    batches = piped.batches()
    waiting = next(batches, None)
    while waiting:
        with query.opened(project, options) as search:
            trusted_until = time.monotonic() + _trusted_seconds(search)
            while waiting:
                yield from map(search.answer, waiting)
                waiting = next(batches, None)
                if time.monotonic() >= trusted_until:
                    break


def _trusted_seconds(search: query.Search) -> float:
    """In a large project a check costs many questions, so it is not made for every one."""
    documents = Postings(search.notes.stores).documents
    return float(documents // _DOCUMENTS_A_SECOND)
