from typing import TypedDict, cast

import click

from knowledge_graph.cli.check_options import check_options
from knowledge_graph.cli.entries import warn_if_unwired
from knowledge_graph.cli.options import Report, in_project, reports
from knowledge_graph.cli.output import bold, coloured, dim, say
from knowledge_graph.core.phrases import counted
from knowledge_graph.entries import check_fields
from knowledge_graph.lifecycle import entry_messages
from knowledge_graph.runtime.knowledge.rules import is_local
from knowledge_graph.runtime.project import Project
from knowledge_graph.tasks import enforcing


class Removed(TypedDict):
    removed: str


def show(report: Report) -> None:
    if "rules" in report:
        _show_listing(cast(enforcing.Listing, report))
    elif "removed" in report:
        say(f"{report['removed']} has no check now. The rule itself stays.")
    else:
        _show_checked(cast(enforcing.Checked, report))


def _show_listing(report: enforcing.Listing) -> None:
    path = ""
    for rule in report["rules"]:
        if (here := _file(rule["path"])) != path:
            say(bold(path := here))
        does = [coloured(f"[{rule['check']}]", "green")] if rule["check"] else []
        say(" ", dim(rule["id"]), rule["text"], *does)
    checked = sum(bool(rule["check"]) for rule in report["rules"])
    say(f"{counted(len(report['rules']), 'rule')}, {checked} with a check.")


def _show_checked(rule: enforcing.Checked) -> None:
    say(bold(rule["id"]), dim(entry_messages.place(rule)), rule["text"])
    does = check_fields.described(rule["meta"])
    start = "With this check, it" if rule["dry_run"] else "It now"
    say(f"{start} {does}.{entry_messages.reach(rule)}")
    for line in entry_messages.backtest(rule):
        say(line)
    say("Nothing was changed." if rule["dry_run"] else f"The check is in {_file(rule['file'])}.")


def _file(path: str) -> str:
    return "your local rules" if is_local(path) else path


@click.command("enforce")
@click.argument("rule_id", metavar="[ID]", default="")
@check_options
@click.option("--dry-run", is_flag=True, help="Only show how the check fares on the past.")
@click.option("--remove", is_flag=True, help="Take the check off, and keep the rule.")
@reports(show)
@in_project
def command(
    project: Project, rule_id: str, meta: dict[str, str], dry_run: bool, remove: bool
) -> enforcing.Listing | enforcing.Checked | Removed:
    """Give a rule a check, without rewording it. With no ID, list the rules and their checks.

    It is enforced unless you give --no-enforce. An option replaces its earlier values, so give
    them all at once. Your own text is never edited: its checks are kept in .knowledge/checks/.

    \b
    Example:
      kg enforce root-7f3a1c --command 'npm install' --dry-run
    """
    if not rule_id:
        if meta or remove:
            raise click.UsageError("Give the rule's ID. `kg enforce` alone lists them.")
        return enforcing.listing(project)
    if not remove:
        warn_if_unwired(project)
        return enforcing.attach(project, rule_id, meta, dry_run)
    if meta or dry_run:
        raise click.UsageError("Give --remove alone.")
    enforcing.detach(project, rule_id)
    return {"removed": rule_id}
