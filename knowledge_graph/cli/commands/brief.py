import click

from knowledge_graph.catalog import note_catalog
from knowledge_graph.cli.options import Report, in_project, reports
from knowledge_graph.cli.output import coloured, say
from knowledge_graph.core.phrases import items_in
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session import brief
from knowledge_graph.runtime.text import tokens


def show(report: Report) -> None:
    if report["paused"]:
        say(coloured("Paused: agents are told nothing until `kg resume`.", "yellow"))
    say(report["text"] or "Nothing to say: a session would start without a brief.")


def _names(_context: click.Context, _option: click.Parameter, typed: str) -> list[str]:
    names = items_in(typed.lower())
    for name in names:
        if name not in brief.SECTIONS:
            raise click.BadParameter(f"no section {name}. Known: {', '.join(brief.SECTIONS)}.")
    return names


@click.command("brief")
@click.option(
    "--budget",
    type=click.IntRange(0),
    default=brief.BUDGET,
    help=f"At most this many tokens ({brief.BUDGET}).",
)
@click.option(
    "--sections",
    default="",
    callback=_names,
    metavar="A,B",
    help=f"Only these of: {', '.join(brief.SECTIONS)}.",
)
@reports(show)
@in_project
def command(project: Project, budget: int, sections: list[str]) -> Report:
    """Show what an agent is told when a session starts.

    \b
    Example:
      kg brief --budget 200 --sections work,failures
    """
    with note_catalog.opened(project):  # Takes in notes that were edited by hand.
        text = brief.build(project, budget=budget, names=sections)
    size = tokens.estimate(text)
    return {"text": text, "tokens": size, "budget": budget, "paused": project.is_paused()}
