import click

from knowledge_graph.cli.options import ANY_PATH, in_project, path_or_name, reports
from knowledge_graph.cli.output import dim, say
from knowledge_graph.graph import linking, wording
from knowledge_graph.runtime.knowledge.links import FOLDER
from knowledge_graph.runtime.project import Project


def show(report: linking.Unlinked) -> None:
    for link in report["links"]:
        say("Ended:", wording.sentence(link), dim(wording.dated(link)))
    changed = " and ".join([f"{FOLDER}/", *report["files"]])
    say(f"Commit {changed} to share that. `kg graph stated` still lists it.")


@click.command("unlink")
@click.argument("source", metavar="A", type=ANY_PATH)
@click.argument("target", metavar="B", type=ANY_PATH)
@click.option("--type", "link_type", default="", help="Only the link of this type.")
@click.option("--at", default="", metavar="DATE", help="When it ceased to hold, if not now.")
@reports(show)
@in_project
def command(
    project: Project, source: str, target: str, link_type: str, at: str
) -> linking.Unlinked:
    """End the stated links from A to B. They are kept, with the date of their end.

    \b
    Example:
      kg unlink src/api src/auth --type depends_on
    """
    source, target = path_or_name(project, source), path_or_name(project, target)
    return linking.unlink(project, source, target, link_type, at)
