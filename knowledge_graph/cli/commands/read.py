import click

from knowledge_graph.cli.options import ANY_PATH, in_project, path_or_id, reports
from knowledge_graph.cli.output import bold, dim, say
from knowledge_graph.runtime.project import Project
from knowledge_graph.search import reading
from knowledge_graph.search.answers import Reading


def show(report: Reading) -> None:
    if report.get("notice"):
        say(dim(report["notice"]))
    if not report["path"]:
        return
    details = [report[key] for key in ("section", "status") if key in report]
    say(
        bold(f"{report['path']}:{report['line']}"),
        *map(dim, [*details, *report.get("evidence", ())]),
    )
    say(reading.compact(report["text"]))
    if report.get("also"):
        say(dim(f"\nThese apply too: {', '.join(report['also'])}"))


@click.command("read")
@click.argument("name", metavar="PATH_OR_ID", type=ANY_PATH)
@reports(show)
@in_project
def command(project: Project, name: str) -> Reading:
    """Print the node of a file or folder, or what a search hit's id names.

    \b
    Example:
      kg read src/auth/tokens.py
    """
    return reading.read(project, path_or_id(project, name))
