import sys

import click

from knowledge_graph.cli.options import Report, in_project, reports
from knowledge_graph.cli.output import bold, dim, say, table
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session import handoffs
from knowledge_graph.runtime.session.records import Handoff
from knowledge_graph.runtime.text import tokens
from knowledge_graph.sessions import catalog, handoff, wording


@click.group("handoff")
def command() -> None:
    """Pass unfinished work to a later session, in the same host or another.

    A handoff is saved by itself at each compaction and at the end of a session.

    \b
    Examples:
      kg handoff save --note "Next: migrate the two remaining callers"
      kg handoff show
    """


@command.command("save")
@click.option("--note", default="", help="What the next session should know; - reads stdin.")
@click.option("--goal", default="", help="The goal, if the first request does not say it.")
@click.option("--session", default="", metavar="ID", help="If not the one last active here.")
@reports(lambda saved: say(f"Saved handoff {saved['id']}. `kg handoff show` prints it."))
@in_project
def save(project: Project, note: str, goal: str, session: str) -> Report:
    """Save a handoff now, from the latest session's transcript and git."""
    note = sys.stdin.read() if note == "-" else note
    return handoff.save(project, session, goal, note, catalog.asking_session())


class Shown(Handoff):
    drift: str


def _show(report: Shown) -> None:
    say(wording.handoff(report, report["drift"]) if report["id"] else wording.NO_HANDOFF)


@command.command("show")
@click.argument("handoff_id", metavar="[ID]", default="")
@reports(_show)
@in_project
def show(project: Project, handoff_id: str) -> Report:
    """Print a handoff: by default this branch's newest, or else the newest of all."""
    found = handoff.find(project, handoff_id)
    return {**found, "drift": handoff.drift(project, found)} if found else {"id": None}


def _show_list(report: Report) -> None:
    if not report["handoffs"]:
        say(wording.NO_HANDOFF)
    rows = [
        (
            bold(each["id"]),
            dim(handoffs.age(each)),
            each["branch"],
            each["state"],
            tokens.shorten(each["goal"] or each["note"], 18),
        )
        for each in report["handoffs"]
    ]
    table(rows, indent=0)


@command.command("list")
@reports(_show_list)
@in_project
def list_(project: Project) -> Report:
    """List the handoffs of the last 14 days, newest first."""
    return {"handoffs": handoffs.saved(project)}


@command.command("delete")
@click.argument("ids", metavar="ID…", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every handoff of this project.")
@reports(lambda report: say(f"Deleted {', '.join(report['deleted']) or 'nothing'}."))
@in_project
def delete(project: Project, ids: tuple[str, ...], everything: bool) -> Report:
    """Delete handoffs."""
    if bool(ids) == everything or "" in ids:
        raise click.UsageError("Name the handoffs to delete, or pass --all.")
    chosen = [handoff.named(project, typed) for typed in ids] or handoffs.saved(project)
    if len(chosen) > 1:
        from knowledge_graph import snapshots  # The other subcommands start without it.

        gone = dict.fromkeys(handoffs.path_of(project, each["id"]) for each in chosen)
        snapshots.create(project, f"before deleting {len(chosen)} handoffs", gone)
    for each in chosen:
        handoffs.delete(project, each["id"])
    return {"deleted": [each["id"] for each in chosen]}
