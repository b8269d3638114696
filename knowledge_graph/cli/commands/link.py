import click

from knowledge_graph.cli.options import ANY_PATH, in_project, path_or_name, reports
from knowledge_graph.cli.output import bold, dim, say
from knowledge_graph.graph import linking, wording
from knowledge_graph.graph.model import STATED_TYPES, Link
from knowledge_graph.runtime.knowledge.links import FOLDER
from knowledge_graph.runtime.project import Project


def show(report: linking.Linked) -> None:
    source, target = report["items"]
    said = (wording.named(source), bold(report["type"]), wording.named(target))
    say("Already linked:" if report["unchanged"] else "Linked:", *said, dim(wording.dated(report)))
    if report["unchanged"]:
        return
    if report["type"] == "supersedes" and target["kind"] == "rule":
        place = f"{target['path']}:{target['line']}"
        if target["path"] in report["files"]:
            say(f"  The old rule is now a comment at {place}. `kg unlink` brings it back.")
        elif target["status"] == "admitted":
            say(f"  While the link holds, hooks leave it out, but hosts still read it at {place}.")
    if pattern := report["unchecked_pattern"]:
        say(f"  Its pattern is not checked meanwhile: {pattern}")
    say(f"Commit {' and '.join([f'{FOLDER}/', *report['files']])} to share it.")


@click.command("link")
@click.argument("source", metavar="A", type=ANY_PATH)
@click.argument("target", metavar="B", type=ANY_PATH)
@click.option(
    "--type", "link_type", default="related_to", help=f"One of {', '.join(STATED_TYPES)}."
)
@click.option("--strength", type=click.FloatRange(0, 1), default=1.0, help="How firm it is (1).")
@click.option("--reason", default="", help="Why. Teammates will see this.")
@click.option("--valid-from", default="", metavar="DATE", help="Its first day, if not now.")
@click.option("--valid-until", default="", metavar="DATE", help="Its last day, if it has one.")
@reports(show)
@in_project
def command(
    project: Project,
    source: str,
    target: str,
    link_type: str,
    strength: float,
    reason: str,
    valid_from: str,
    valid_until: str,
) -> linking.Linked:
    """State a link from A to B: each a module, a file, an entry's id or a note's title.

    An entry that another supersedes is no longer given to agents.

    \b
    Examples:
      kg link src/api src/auth --type depends_on --reason 'Every route checks a token'
      kg link 'Why Postgres' 'Why SQLite' --type supersedes
    """
    source, target = path_or_name(project, source), path_or_name(project, target)
    dates = {"valid_from": valid_from, "valid_until": valid_until}
    return linking.link(project, Link(source, link_type, target, strength, reason=reason, **dates))
