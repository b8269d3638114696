from collections import deque

import click

from knowledge_graph.cli.happenings import detail, verb
from knowledge_graph.cli.options import Report, in_project, reports
from knowledge_graph.cli.output import dim, say, table
from knowledge_graph.core.phrases import moment
from knowledge_graph.eventlog import folded
from knowledge_graph.runtime import events
from knowledge_graph.runtime.project import Project


def show(report: Report) -> None:
    if not report["events"]:
        say("No events yet. Hooks log them as an agent works here.")
    rows = [(dim(moment(e["t"])), verb(e), e["p"], dim(detail(e))) for e in report["events"]]
    table(rows, indent=0)


@click.command("events")
@click.option("--limit", type=click.IntRange(0), default=50, help="How many (50); 0 for all.")
@reports(show)
@in_project
def command(project: Project, limit: int) -> Report:
    """List what agents read, wrote and broke, the latest last.

    Old events are folded into what was learned from them, and no longer listed.

    \b
    Example:
      kg events --limit 0 --jq '.events[] | select(.e == "f") | .p'
    """
    latest = deque(events.read_all(project), maxlen=limit or None)
    return {"events": list(latest), "folded": folded.progress(project).events}
