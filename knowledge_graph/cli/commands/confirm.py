import click

from knowledge_graph.cli.entries import anchor_option, anchor_places
from knowledge_graph.cli.options import in_project, reports
from knowledge_graph.cli.output import bold, say, show_diff
from knowledge_graph.lifecycle import anchor_upkeep
from knowledge_graph.runtime.project import Project


def show(report: anchor_upkeep.Confirmed) -> None:
    show_diff(report["diff"])
    for rule in report["rules"]:
        places = ", ".join(each["anchor"] for each in rule["anchors"])
        say("Confirmed", bold(rule["id"]), f"for {places}" if places else "with no anchor")


@click.command("confirm")
@click.argument("ids", metavar="ID…", nargs=-1, required=True)
@anchor_option
@reports(show)
@in_project
def command(
    project: Project, ids: tuple[str, ...], anchors: tuple[str, ...]
) -> anchor_upkeep.Confirmed:
    """Say that stale rules still hold, and anchor them to their code as it is now.

    \b
    Example:
      kg confirm auth-7f3a1c
      kg confirm auth-7f3a1c --anchor 'src/auth/tokens.py#verify'
    """
    return anchor_upkeep.confirm(project, ids, anchor_places(project, anchors))
