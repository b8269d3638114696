from typing import Literal

import click

from knowledge_graph.cli.options import in_project, reports
from knowledge_graph.cli.output import bold, dim, say, table
from knowledge_graph.core import index
from knowledge_graph.core.phrases import counted
from knowledge_graph.mining import backtest, calibration, replay
from knowledge_graph.runtime.prediction.changesets import LEVELS
from knowledge_graph.runtime.project import Project

_TOO_FEW = 30
_Figure = Literal["hit_at_3", "most_edited_hit_at_3", "precision", "coverage", "caught"]
_ROWS: tuple[tuple[_Figure, str, str], ...] = (
    ("hit_at_3", "hit@3", "a right answer in the first three, when there was one"),
    ("most_edited_hit_at_3", "  most-edited files", "the same, by always naming the busiest"),
    ("precision", "precision", "of the confident answers, how many were right"),
    ("coverage", "coverage", "how often there was a confident answer"),
    ("caught", "caught", "how often it named a right answer, when there was one"),
)


def show(report: backtest.Report) -> None:
    if not report["commits"]:
        say(f"Nothing to replay yet: a backtest needs more than {replay.WARM_UP} commits.")
        return
    count = counted(report["commits"], "commit")
    say(f"Replayed {count}, each from one of its files and the history before it.")
    rows = [
        (label, *(_percent(report[level][key]) for level in LEVELS), dim(meaning))
        for key, label, meaning in _ROWS
    ]
    table([("", *map(bold, LEVELS), ""), *rows])
    if report["commits"] < _TOO_FEW:
        say("These are too few commits to judge by.")
    for level in LEVELS:
        if gate := report[level]["gate"]:
            say(f"Answers about {level} are confident from {gate:.0%}.")
        else:
            say(f"Hooks stay quiet about {level}: too many confident guesses were wrong here.")


def _percent(share: float | None) -> str:
    return "   -" if share is None else f"{share:4.0%}"


@click.command("backtest")
@click.option(
    "--commits", type=click.IntRange(1), help=f"How many to replay ({calibration.WINDOW})."
)
@reports(show)
@in_project
def command(project: Project, commits: int | None) -> backtest.Report:
    """Show how well prediction does on this repository's own history.

    Each commit is predicted from one of its files, knowing nothing that came later. In the JSON,
    `answerable` counts the questions where something else did change, and `false_alarms` is the
    share of the others that got a confident answer. `reliability` says how often each fifth of the
    confidence scale was right, and `unknown_author` has the figures for a user with no commits.

    \b
    Example:
      kg backtest --jq .files.hit_at_3
    """
    with index.current(project, backtest.PART) as db:
        return backtest.report(project, db, commits)
