import click

from knowledge_graph.cli.options import ANY_PATH, in_project, project_path, reports
from knowledge_graph.cli.output import arrow, say, show_diff
from knowledge_graph.core.phrases import counted
from knowledge_graph.lifecycle import relocation
from knowledge_graph.runtime.project import Project


def show(report: relocation.Report) -> None:
    if not report["moved"]:
        say("No node is in harm's way.")
    elif report["dry_run"]:
        show_diff(report["diff"])
        say("Nothing was changed.")
    else:
        for each in report["moved"]:
            say(arrow(each["path"], each["to"]))
        say(f"Moved {counted(len(report['moved']), 'node')}. Review and commit.")


@click.command("relocate")
@click.argument("paths", metavar="[PATH]…", nargs=-1, type=ANY_PATH)
@click.option("--dry-run", is_flag=True, help="Show the diff and change nothing.")
@reports(show)
@in_project
def command(project: Project, paths: tuple[str, ...], dry_run: bool) -> relocation.Report:
    """Move nodes out of folders that are built, shipped or generated, to .claude/rules/.

    These are the nodes that `kg lint` names. Each keeps its text, and applies to the same files.

    \b
    Example:
      kg relocate src --dry-run
    """
    return relocation.relocate(project, [project_path(project, path) for path in paths], dry_run)
