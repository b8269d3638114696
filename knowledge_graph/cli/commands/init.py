import click

from knowledge_graph.cli.entries import show_written
from knowledge_graph.cli.options import in_project, reports
from knowledge_graph.cli.output import say
from knowledge_graph.runtime.project import Project
from knowledge_graph.tasks import init


def show(report: init.Report) -> None:
    show_written(report)
    if not report["rules"]:
        say("`kg remember` saves a rule of your own. In Claude Code, `/knowledge-graph init` has")
        say("the agent word rules from past fixes, which `kg evidence MODULE` shows.")


@click.command("init")
@click.option("--dry-run", is_flag=True, help="Show the diff and change nothing.")
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=init.MAX_NEW_FILES,
    help=f"How many new files at most ({init.MAX_NEW_FILES}).",
)
@reports(show)
@in_project
def command(project: Project, dry_run: bool, limit: int) -> init.Report:
    """Write the rules that git history proves: steady companions, and reverted changes.

    Each rule cites a commit. Your own text is kept as it is.

    \b
    Example:
      kg init --dry-run
    """
    return init.init(project, dry_run, limit)
