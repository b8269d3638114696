import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from knowledge_graph.cli import piped
from knowledge_graph.cli.options import ANY_PATH, in_project, project_path, reports
from knowledge_graph.cli.output import bold, coloured, dim, say, table
from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.mining import prediction
from knowledge_graph.mining.prediction import Report
from knowledge_graph.runtime.prediction.changesets import LEVELS
from knowledge_graph.runtime.prediction.predict_evidence import about
from knowledge_graph.runtime.project import Project

if TYPE_CHECKING:
    from knowledge_graph.runtime.prediction.predict import Prediction

_SHOWN = 5


def show(report: Report) -> None:
    if "note" in report:
        say(report["note"])
    for level in LEVELS:
        if report[level]:
            say(bold(level.capitalize()))
            first, *rest = report[level][:_SHOWN]
            best = [
                first,
                *(each for each in rest if each["confidence"] >= first["confidence"] / 10),
            ]
            table([(_percent(each), each["path"], dim(_reason(each, report))) for each in best])


def _reason(each: "Prediction", report: Report) -> str:
    """Shorter than in the JSON, as the reader has just typed the file's name."""
    path, *others = report["asked"]
    return each["evidence"] if others else about(path, each["evidence"])


def _percent(each: "Prediction") -> str:
    text = f"{each['confidence']:4.0%}"
    return coloured(text, "green") if each["confident"] else text


@click.command("predict")
@click.argument("paths", metavar="[FILE]...", type=ANY_PATH, nargs=-1)
@reports(show)
@in_project
def command(project: Project, paths: tuple[str, ...]) -> Report | Iterator[Report]:
    """Say what is likely to change along with some files.

    Shows the best five modules and files, less the long shots; the JSON has ten.
    With no FILE, read one {"file_path": …} a line from stdin, and print one JSON answer a line.

    \b
    Example:
      kg predict src/auth/tokens.py
    """
    if not paths:
        if sys.stdin.isatty():
            raise click.UsageError('name a FILE, or pipe in lines of {"file_path": …}.')
        return _answers(project)
    named = [project_path(project, path) for path in paths]
    with index.current(project, *prediction.PARTS) as db:
        return prediction.report(project, db, named) | {"asked": named}


def _answers(project: Project) -> Iterator[Report]:
    """A bad line gets an answer too, so that the answers stay in step with the questions."""
    with index.current(project, *prediction.PARTS) as db:
        for number, line in enumerate(piped.lines(), 1):
            if not line.lstrip("\ufeff").strip():
                continue
            try:
                yield prediction.report(project, db, [project_path(project, _asked(line))])
            except UserError as error:
                yield {"modules": [], "files": [], "error": f"stdin:{number}: {error}"}


def _asked(line: str) -> str:
    try:
        path = json.loads(line.lstrip("\ufeff"))["file_path"]
    except (ValueError, TypeError, KeyError, RecursionError):
        path = None
    if not path or not isinstance(path, str):
        raise UserError('expected {"file_path": "…"}.')
    return path
