import click

from knowledge_graph.cli.entries import show_conflicts, show_stale
from knowledge_graph.cli.options import in_project, reports
from knowledge_graph.cli.output import bold, dim, say
from knowledge_graph.entries.model import EntryJson
from knowledge_graph.lifecycle import entry_messages
from knowledge_graph.runtime.project import Project
from knowledge_graph.tasks import repeated_rules, review
from knowledge_graph.tasks.review import Waiting


def show(report: Waiting) -> None:
    if report["local"]:
        _show_local(report["local"])
    for rule in report["repeated"]:
        say(repeated_rules.line(rule))
    if report["repeated"]:
        say("Words did not hold these. To give one a check: /knowledge-graph enforce\n")
    if report["candidates"]:
        _show_candidates(report)
    elif not (report["local"] or report["repeated"] or report["stale"] or report["conflicts"]):
        say(entry_messages.NOTHING_WAITS)
    show_stale(report["stale"])
    show_conflicts(report["conflicts"])


def _show_local(rules: list[EntryJson]) -> None:
    for rule in rules:
        title, text, *said = entry_messages.local_rule(rule)
        say(bold(title))
        say(text)
        for line in said:
            say(dim(line))
    say("In force for you alone. Share one: kg admit ID. End one: kg withdraw ID\n")


def _show_candidates(report: Waiting) -> None:
    for each in report["candidates"]:
        title, text, reasons = entry_messages.candidate(each)
        say(bold(title))
        say(text)
        say(dim(reasons))
    if hidden := report["total"] - len(report["candidates"]):
        say(f"{hidden} more: kg review --limit 0")
    say("\nNext: kg admit ID…, or kg withdraw ID --reason 'why not'")


@click.command("review")
@click.option("--limit", type=click.IntRange(0), default=20, help="How many (20); 0 for all.")
@reports(show)
@in_project
def command(project: Project, limit: int) -> Waiting:
    """List your local rules, the candidates that wait for your yes, stale rules and sync conflicts.

    The score grows with how often a lesson was seen and in how many sessions, and halves for every
    90 days since it was last seen.

    \b
    Example:
      kg review --jq '.candidates[] | select(.origin == "history") | .id'
    """
    return review.report(project, limit or None)
