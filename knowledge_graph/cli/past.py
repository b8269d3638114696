"""What `kg recall` and `kg sessions` share."""

import functools
from typing import Any

import click

from knowledge_graph.cli.options import Action
from knowledge_graph.cli.output import coloured, say
from knowledge_graph.core import dates
from knowledge_graph.sessions import switch
from knowledge_graph.sessions.reports import Remarks

_MOST_PROBLEMS = 5

all_projects_option = click.option(
    "--all-projects", is_flag=True, help="Look in every project that has it installed."
)


def in_period(action: Action) -> Action:
    """Add `--since` and `--until`, and pass them on as `period`."""

    @click.option("--since", metavar="WHEN", help=f"From {dates.FORMS}.")
    @click.option("--until", metavar="WHEN", help="Up to and including then.")
    @functools.wraps(action)
    def run(since: str | None, until: str | None, **arguments: Any) -> Any:
        try:
            period = dates.period(since, until)
        except ValueError as error:
            raise click.UsageError(f"{error}.") from error
        return action(period=period, **arguments)

    return run


def show_remarks(report: Remarks) -> None:
    """Say what was not read, and why."""
    if not report["reading"]:
        say(switch.OFF)
    for problem in report["problems"][:_MOST_PROBLEMS]:
        say(coloured("Warning:", "yellow"), problem, err=True)
    if (more := len(report["problems"]) - _MOST_PROBLEMS) > 0:
        say(f"…and {more} more, which --json lists.", err=True)
