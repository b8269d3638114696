import signal
import threading
from collections.abc import Iterator

import click

from knowledge_graph.cli.options import Report, in_project, reports
from knowledge_graph.cli.output import dim, say
from knowledge_graph.core.phrases import moment
from knowledge_graph.eventlog import recording
from knowledge_graph.runtime.project import Project


def show(report: Report) -> None:
    if "watching" not in report:
        say(dim(moment(report["t"])), report["e"].ljust(6), report["p"])
        return
    say(f"Watching {report['watching']}.", dim("Ctrl-C stops."))
    if report["paused"]:
        say("Paused: nothing is logged until `kg resume`.")


@click.command("watch")
@reports(show, runs_on=True)
@in_project
def command(project: Project) -> Iterator[Report]:
    """Record the edits of editors and agents that have no hooks, until you press Ctrl-C.

    Ignored files, checkouts, formatter runs and what hooks log are left out. With --json, a first
    line has `watching` and `paused`, and each later line is an event.

    \b
    Example:
      kg watch
    """
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    batches = recording.record(project, stop)
    next(batches)
    yield {"watching": project.root, "paused": project.is_paused()}
    for batch in batches:
        yield from batch
