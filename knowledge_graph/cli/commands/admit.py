import click

from knowledge_graph.cli.entries import show_record, show_similar
from knowledge_graph.cli.options import in_project, reports
from knowledge_graph.cli.output import bold, say, show_diff
from knowledge_graph.lifecycle import entry_actions
from knowledge_graph.lifecycle.entry_messages import place
from knowledge_graph.runtime.project import Project


def show(report: entry_actions.Admitted) -> None:
    show_diff(report["diff"])
    for entry in report["entries"]:
        say("Admitted", bold(entry["id"]), f"at {place(entry)}")
        show_record(entry)
        show_similar(entry)


@click.command("admit")
@click.argument("ids", metavar="ID…", nargs=-1, required=True)
@reports(show)
@in_project
def command(project: Project, ids: tuple[str, ...]) -> entry_actions.Admitted:
    """Write candidates into their nodes, under your name.

    \b
    Example:
      kg admit auth-7f3a1c api-90be42
    """
    return entry_actions.admit(project, ids)
