from dataclasses import asdict

import click

from knowledge_graph.cli.options import Report, in_project, reports
from knowledge_graph.cli.output import dim, say, table
from knowledge_graph.core import index
from knowledge_graph.core.phrases import counted
from knowledge_graph.mining import cochange, sequences
from knowledge_graph.runtime.project import Project


def show(report: Report) -> None:
    if not report["sequences"]:
        say(
            "No sequences yet. An agent must read one file before it edits another"
            f" on {cochange.MIN_TOGETHER} occasions."
        )
    table([_row(each) for each in report["sequences"]])


def _row(each: Report) -> tuple[str, ...]:
    sessions = counted(each["sessions"], "session")
    count = f"{each['together']} of {each['total']}"
    return count, f"read {each['read']} → edit {each['write']}", dim(sessions)


@click.command("sequences")
@click.option("--limit", type=click.IntRange(0), default=10, help="How many (10); 0 for all.")
@reports(show)
@in_project
def command(project: Project, limit: int) -> Report:
    """List the files that agents keep reading before they edit another.

    "4 of 5  read a → edit b" means that a was read first in 4 of the 5 bursts that edited b.

    \b
    Example:
      kg sequences --jq '.sequences[] | [.read, .write]'
    """
    with index.current(project, sequences.PART) as db:
        return {"sequences": list(map(asdict, sequences.repeated(project, db, limit or None)))}
