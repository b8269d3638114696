import click

from knowledge_graph.cli.options import in_project, reports
from knowledge_graph.cli.output import arrow, bold, dim, say, table
from knowledge_graph.core import index
from knowledge_graph.mining import cochange
from knowledge_graph.runtime.project import Project


def show(report: cochange.Report) -> None:
    if not any(report.values()):
        say(f"No steady pairs yet. A pair must change together {cochange.MIN_TOGETHER} times.")
    for level, pairs in report.items():
        if pairs:
            say(bold(level.capitalize()))
            table([_row(pair) for pair in pairs])


def _row(pair: cochange.PairReport) -> tuple[str, ...]:
    sources = pair["commits"][:2] + ([f"{pair['bursts']} from edits"] if pair["bursts"] else [])
    count = f"{pair['together']} of {pair['total']}"
    return count, arrow(pair["path"], pair["partner"]), dim(", ".join(sources))


@click.command("cochange")
@click.option("--limit", type=click.IntRange(0), default=10, help="How many (10); 0 for all.")
@reports(show)
@in_project
def command(project: Project, limit: int) -> cochange.Report:
    """List the modules and files that steadily change together.

    "7 of 9  a → b" means that b changed in 7 of the 9 commits and bursts of edits that changed a.
    Releases and dependency updates do not count. In the JSON, each of `modules` and `files` has
    `path`, `partner`, `together`, `total`, `partner_total`, `commits` and `bursts`.

    \b
    Example:
      kg cochange --jq '.files[] | [.path, .partner]'
    """
    with index.current(project, cochange.PART) as db:
        return cochange.report(db, limit or None)
