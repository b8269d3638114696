"""How commands show entries."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from knowledge_graph.cli.options import project_path
from knowledge_graph.cli.output import bold, coloured, dim, say, show_diff
from knowledge_graph.core.phrases import counted
from knowledge_graph.entries import markup
from knowledge_graph.freshness import choosing
from knowledge_graph.freshness.states import FreshnessJson
from knowledge_graph.lifecycle import entry_messages
from knowledge_graph.lifecycle.entry_messages import Stored
from knowledge_graph.runtime.guard import wired
from knowledge_graph.runtime.project import Project

if TYPE_CHECKING:  # Few of these commands need them, and they load slowly.
    from knowledge_graph.sharing.merging import Conflict
    from knowledge_graph.tasks import init

STALE_ADVICE = "If a stale rule still holds: kg confirm ID. If not: kg withdraw ID --reason 'why'"

# Hosts set these for the commands that their agent runs.
_AGENT_VARIABLES = (
    *("CLAUDECODE", "CODEX_THREAD_ID", "COPILOT_CLI", "GEMINI_CLI", "OPENCODE", "QWEN_CODE"),
)

worded_option = click.option(
    "--worded-by",
    type=click.Choice([markup.AGENT, "person"]),
    default=lambda: markup.AGENT if any(map(os.environ.get, _AGENT_VARIABLES)) else "person",
    help="Whose words these are (an agent's, when run from its shell).",
)

anchor_option = click.option(
    "--anchor",
    "anchors",
    metavar="PATH[:LINE|#NAME]",
    multiple=True,
    help="The code it is about. It is flagged when that code changes or goes.",
)


def anchor_places(project: Project, typed: Sequence[str]) -> list[str]:
    """Anchors as typed, with their paths counted from the project's root."""
    paths = (choosing.split(each)[0] for each in typed)
    return [project_path(project, p) + each[len(p) :] for p, each in zip(paths, typed, strict=True)]


def show_flagged(rule: FreshnessJson, finding: str) -> None:
    say(" ", bold(rule["id"]), dim(f"{rule['path']}:{rule['line']}"), rule["text"])
    say("   ", coloured(finding, "yellow") if rule["state"] == "stale" else dim(finding))


def show_stale(rules: Sequence[FreshnessJson]) -> None:
    if stale := [rule for rule in rules if rule["state"] == "stale"]:
        say(bold(f"{counted(len(stale), 'stale rule')}:"))
        for rule in stale:
            show_flagged(rule, rule["reason"])
        say(STALE_ADVICE)


def show_conflicts(conflicts: Sequence["Conflict"]) -> None:
    if conflicts:
        say(bold(f"{counted(len(conflicts), 'conflict')} between your machines:"))
        for each in conflicts:
            say(" ", each["title"])
            for note in (each, each["copy"]):
                say("   ", bold(note["id"]), dim(note["path"]))
        say("Both texts are searchable. Keep what you want in one, then: kg note delete ID")


def show_written(report: "init.Report") -> None:
    """What `init` or `update` did to the nodes."""
    show_diff(report["diff"])
    for reason in report["skipped"]:
        say(coloured("Left out", "yellow"), reason)
    if declined := len(report["declined"]):
        say(f"Left out {counted(declined, 'rule')} that someone deleted or withdrew.")
    written = f"{counted(len(report['rules']), 'rule')} in {counted(len(report['nodes']), 'file')}"
    if not report["rules"]:
        say("No new evidence is strong enough for a rule.")
    elif report["dry_run"]:
        say(bold(f"Would write {written}."), "Nothing was changed.")
    else:
        say(bold(f"Wrote {written}."), "Review and commit; a rule that you delete stays deleted.")


def show_record(entry: Stored) -> None:
    """How a rule's check fares on the past, and what it does from now on."""
    for line in entry_messages.check(entry):
        say(line)


def warn_if_unwired(project: Project) -> None:
    """For a command that saved a check. An older install has no hook that would apply it."""
    from knowledge_graph.installer import wiring  # Slow to load.

    hosts = ((wiring.SETTINGS, wiring.LOCAL_SETTINGS), (wiring.CODEX_HOOKS,))
    if any(wired.is_outdated(project, files) for files in hosts):
        say(coloured(wired.ADVICE, "yellow"), err=True)


def show_similar(entry: Stored) -> None:
    for other in entry["similar"]:
        say(coloured(entry_messages.resemblance(other), "yellow"))
