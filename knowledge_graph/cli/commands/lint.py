from typing import get_args

import click

from knowledge_graph.cli.options import ANY_PATH, in_project, project_path, reports
from knowledge_graph.cli.output import bold, coloured, say
from knowledge_graph.core.phrases import counted
from knowledge_graph.lint import run
from knowledge_graph.lint.page import Kind
from knowledge_graph.runtime.project import Project


def show(report: run.Report) -> None:
    for each in report["findings"]:
        kind = coloured(f"{each['kind']}{' (advice)' * each['advice']}:", "yellow")
        say(bold(f"{each['path']}:{each['line']}:"), kind, each["message"])
    for notice in report["notices"]:
        say(coloured("Note:", "yellow"), notice)
    found = counted(len(report["findings"]), "finding") if report["findings"] else "No findings"
    say(f"{found} in {counted(report['files'], 'file')}.")


@click.command("lint")
@click.argument("paths", metavar="[PATH]…", nargs=-1, type=ANY_PATH)
@click.option("--skip", type=click.Choice(get_args(Kind)), multiple=True, help="Leave a kind out.")
@reports(show, failed=run.faults)
@in_project
def command(project: Project, paths: tuple[str, ...], skip: tuple[str, ...]) -> run.Report:
    """Check nodes and notes for dead links, stale rules, secrets and costly imports.

    It exits 1 for what is wrong, and not for advice on size.
    Put <!-- kg lint=off --> above a paragraph or bullet that is right.

    \b
    Example:
      kg lint src --skip too-long
    """
    return run.report(project, [project_path(project, path) for path in paths], skip)
