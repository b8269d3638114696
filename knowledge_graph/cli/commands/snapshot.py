from itertools import groupby

import click

from knowledge_graph import snapshots
from knowledge_graph.cli.options import in_project, reports
from knowledge_graph.cli.output import bold, dim, say, table
from knowledge_graph.core.phrases import counted, moment
from knowledge_graph.runtime.project import Project
from knowledge_graph.sharing import restoring

_LISTED = 15

_only_option = click.option(
    "--only",
    multiple=True,
    type=click.Choice([*restoring.PARTS, restoring.OWN]),
    help="Just this part. `own` is what the import or deletion that took the snapshot changed.",
)


@click.group("snapshot")
def command() -> None:
    """Save and restore what git does not hold: events, candidates, handoffs and personal notes.

    One is taken by itself before an import, a deletion of notes and a restore.

    \b
    Examples:
      kg snapshot create "before the spring clean"
      kg snapshot restore 20260301-093000 --only personal
    """


@command.command("create")
@click.argument("reason", default="")
@reports(lambda made: say(f"Took snapshot {made['id']} of {counted(made['files'], 'file')}."))
@in_project
def create(project: Project, reason: str) -> snapshots.Snapshot:
    """Take a snapshot now."""
    return restoring.take(project, " ".join(reason.split()))


def _show_list(report: dict[str, list[snapshots.Snapshot]]) -> None:
    if not report["snapshots"]:
        say("There are no snapshots. `kg snapshot create` takes one.")
    rows = [
        (bold(e["id"]), dim(moment(e["time"])), counted(e["files"], "file"), e["reason"])
        for e in report["snapshots"]
    ]
    table(rows, indent=0)


@command.command("list")
@reports(_show_list)
@in_project
def list_(project: Project) -> dict[str, list[snapshots.Snapshot]]:
    """List this project's snapshots, newest first."""
    return {"snapshots": snapshots.listed(project)}


def _show_changes(report: restoring.Comparison) -> None:
    if not report["changes"]:
        say(f"Nothing has changed since snapshot {report['id']}.")
    ordered = sorted(report["changes"], key=lambda each: each["part"])
    for part, group in groupby(ordered, lambda each: each["part"]):
        changes = list(group)
        say(bold(f"{part}, since {report['id']}:"))
        table([_row(each) for each in changes[:_LISTED]])
        if len(changes) > _LISTED:
            say(dim(f"  … and {len(changes) - _LISTED:,} more. --json lists all."))


def _row(change: restoring.Difference) -> tuple[str, str, str]:
    remark = "" if change["restored"] else "later work, which a restore keeps"
    if lines := change.get("lines"):
        remark = (
            f"{counted(lines['added'], 'event')} added, {lines['removed']:,} rotated or removed"
        )
    return change["change"], change["name"].partition("/")[2], dim(remark) if remark else ""


@command.command("diff")
@click.argument("snapshot_id", metavar="[ID]", default=snapshots.LATEST)
@_only_option
@reports(_show_changes)
@in_project
def diff(project: Project, snapshot_id: str, only: tuple[str, ...]) -> restoring.Comparison:
    """Show what has changed since a snapshot, by default the newest: what a restore would undo."""
    return restoring.diff(project, snapshot_id, only)


def _show_restored(report: restoring.Restored) -> None:
    _show_changes(report)
    if report["snapshot"]:
        count = counted(sum(each["restored"] for each in report["changes"]), "change")
        say(f"Undid {count}. To go forward again: kg snapshot restore {report['snapshot']}")


@command.command("restore")
@click.argument("snapshot_id", metavar="ID")
@_only_option
@reports(_show_restored)
@in_project
def restore(project: Project, snapshot_id: str, only: tuple[str, ...]) -> restoring.Restored:
    """Go back to a snapshot, or to `latest`. The present is saved as another first."""
    return restoring.restore(project, snapshot_id, only)
