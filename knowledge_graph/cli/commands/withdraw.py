import click

from knowledge_graph.cli.options import in_project, reports
from knowledge_graph.cli.output import bold, say
from knowledge_graph.lifecycle import entry_actions
from knowledge_graph.lifecycle.entry_messages import headline, place
from knowledge_graph.packs import layout
from knowledge_graph.runtime.knowledge import links
from knowledge_graph.runtime.knowledge.rules import WITHDRAWN_FOLDER, is_local, withdrawn_ids
from knowledge_graph.runtime.project import Project


class Report(entry_actions.Withdrawn):
    still_superseded: dict[str, str]


def show(report: Report) -> None:
    for entry in report["entries"]:
        say("Withdrew", bold(f"{entry['id']}:"), headline(entry))
        is_elsewhere = layout.split(entry["path"])[0] or entry["path"].startswith(WITHDRAWN_FOLDER)
        if entry["origin"] == "prose" and not is_elsewhere:
            say(
                f"  It is your own text, so it still stands at {place(entry)}, where hosts read it."
            )
    for old, new in report["still_superseded"].items():
        say(f"  {old} stays superseded by {new}. To bring it back: kg unlink {new} {old}")
    if not all(
        each["meta"].get("personal") or is_local(each["path"]) for each in report["entries"]
    ):
        say(f"Commit {WITHDRAWN_FOLDER}/ so that it is never proposed to a teammate either.")


@click.command("withdraw")
@click.argument("ids", metavar="ID…", nargs=-1, required=True)
@click.option("--reason", help="Why it is wrong. Teammates will see this. A local rule needs none.")
@reports(show)
@in_project
def command(project: Project, ids: tuple[str, ...], reason: str | None) -> Report:
    """Take a rule or a candidate out of use for good.

    \b
    Example:
      kg withdraw auth-7f3a1c --reason 'Tokens are now compared by the gateway'
    """
    others = sorted(set(ids) - {each["id"] for each in entry_actions.local_rules(project)})
    if reason is None and others:
        raise click.UsageError(
            f"Missing option '--reason'. Only a local rule needs none, and {others[0]} is not one."
        )
    report = entry_actions.withdraw(project, ids, reason or "")
    gone = withdrawn_ids(project)
    left = {old: new for old, new in links.superseded(project).items() if old not in gone}
    return {**report, "still_superseded": {old: new for old, new in left.items() if new in ids}}
