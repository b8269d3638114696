import sys
import time

import click

from knowledge_graph.cli.options import Report, in_project, reports
from knowledge_graph.cli.output import dim, say
from knowledge_graph.runtime.project import Project
from knowledge_graph.tasks import refresh


def show(report: Report) -> None:
    if report:
        say("The index is current.", dim(f"({report['seconds']:.1f} s)"))


def _show_step(label: str) -> None:
    if sys.stderr.isatty():
        say(dim(f"{label}…"), err=True)


@click.command("refresh")
@click.option("--background", is_flag=True, hidden=True)
@reports(show)
@in_project
def command(project: Project, background: bool) -> Report:
    """Bring the index up to date, and return when it is. Changes no tracked file.

    Hooks do this in the background, so you need it only when you cannot wait.

    \b
    Example:
      git pull && kg refresh
    """
    if background:
        from knowledge_graph.tasks import background_refresh

        background_refresh.run(project)
        return {}
    start = time.monotonic()
    refresh.refresh(project, _show_step)
    return {"current": True, "seconds": round(time.monotonic() - start, 3)}
