from typing import cast

import click

from knowledge_graph.cli.entries import show_conflicts
from knowledge_graph.cli.options import ANY_PATH, in_project, reports
from knowledge_graph.cli.output import coloured, dim, say, table
from knowledge_graph.core.phrases import counted, moment
from knowledge_graph.runtime.project import Project
from knowledge_graph.sharing import sync_state, syncing

_SHOWN = 10


class Synced(syncing.Exchange, sync_state.SyncStatus):
    """The status, after an exchange."""


def show(report: sync_state.SyncStatus) -> None:
    if "sent" in report:
        _show_exchange(cast(Synced, report))
    else:
        _show_status(report)
    show_conflicts(report["conflicts"])


def _show_exchange(report: Synced) -> None:
    for way, changes in (("Sent", report["sent"]), ("Received", report["received"])):
        if changes:
            say(f"{way} {counted(len(changes), 'change')}:")
        for each in changes[:_SHOWN]:
            say(" ", each["path"], *[dim("(deleted)")] * each["deleted"])
        if len(changes) > _SHOWN:
            say(dim(f"  and {len(changes) - _SHOWN:,} more"))
    for notice in report["notices"]:
        say(coloured(notice, "yellow"))
    say(f"In sync with {report['remote']}.")


def _show_status(report: sync_state.SyncStatus) -> None:
    if not report["remote"]:
        say(sync_state.NO_REMOTE)
        return
    last = report["last"]
    rows = [
        ("Remote", report["remote"]),
        ("Automatic", "yes" if report["auto"] else "no"),
        ("Handoffs", "this project's travel too" if report["handoffs"] else "stay here"),
        ("Last sync", f"{moment(last['time'])} {last['problem']}" if last else "never"),
    ]
    table([(dim(label), text) for label, text in rows], indent=0)


@click.command("sync")
@click.option("--remote", metavar="URL", type=ANY_PATH, help="A git URL or path. It is remembered.")
@click.option("--auto/--no-auto", default=None, help="From now on, sync in the background too.")
@click.option(
    "--handoffs/--no-handoffs", default=None, help="From now on, sync this project's handoffs too."
)
@click.option("--status", is_flag=True, help="Do not sync: show choices, result and conflicts.")
@click.option("--force", is_flag=True, help="Accept a remote that also holds this project's code.")
@reports(show)
@in_project
def command(
    project: Project,
    remote: str | None,
    auto: bool | None,
    handoffs: bool | None,
    status: bool,
    force: bool,
) -> sync_state.SyncStatus:
    """Keep your personal notes the same on all your machines, through any git remote.

    If two machines changed one note, both texts are kept and `kg review` lists them.

    \b
    Examples:
      kg sync --remote git@example.com:me/notes.git --auto
      kg sync
    """
    if remote and not force:
        sync_state.refuse_shared(project, remote)
    sync_state.choose(project, remote, auto, handoffs)
    # Switching something off must work offline, and send nothing.
    is_opting_out = remote is None and False in (auto, handoffs)
    if status or is_opting_out:
        return sync_state.status(project)
    return Synced(**syncing.sync(), **sync_state.status(project))
