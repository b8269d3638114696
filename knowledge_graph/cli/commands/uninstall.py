import click

from knowledge_graph.cli.options import in_project, reports
from knowledge_graph.cli.output import say, show_diff
from knowledge_graph.core import changes
from knowledge_graph.installer import install
from knowledge_graph.runtime.project import Project


class Uninstalled(changes.Changed):
    project: str
    dry_run: bool
    purge: bool


def show(report: Uninstalled) -> None:
    if report["dry_run"]:
        show_diff(report["diff"])
        say("Nothing was changed.")
        return
    if report["changes"]:
        say(f"Uninstalled from {report['project']}. Your rules and notes stay where they are.")
    else:
        say(f"Nothing is installed in {report['project']}.")
    if report["purge"]:
        say("Its local data is gone.")
    elif report["changes"]:
        say("Local data stays too; `kg uninstall --purge` removes it.")


@click.command("uninstall")
@click.option("--purge", is_flag=True, help="Also remove events, candidates, handoffs, the index.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
@reports(show)
@in_project
def command(project: Project, purge: bool, dry_run: bool) -> Uninstalled:
    """Take our entries out of the project's files. Rules and notes stay.

    \b
    Example:
      kg uninstall --purge
    """
    made = install.plan_uninstall(project) if dry_run else install.uninstall(project, purge)
    return {"project": project.root, "dry_run": dry_run, "purge": purge, **changes.report(made)}
