"""Trying a rule's check on what agents did before: how often it fires, and what it misses."""

import time
from collections.abc import Mapping, Sequence
from typing import TypeVar

from knowledge_graph.entries.model import EntryJson
from knowledge_graph.lifecycle.entry_messages import Stored, Trial
from knowledge_graph.runtime import events
from knowledge_graph.runtime.commands import matching, recent, shell
from knowledge_graph.runtime.commands.recent import Ran
from knowledge_graph.runtime.guard import breaches
from knowledge_graph.runtime.guard.checks import Check
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking
from knowledge_graph.runtime.transcripts.turns import in_posix
from knowledge_graph.sessions import indexing, switch

Report = TypeVar("Report", bound=Stored)

_MOST_COMMANDS = 5000
_EXAMPLES = 3
_EXAMPLE_TOKENS = 24
# A correction follows soon upon the call that drew it.
_LATELY_SECONDS = 1800
_LATEST_CALLS = 30


def with_trial(project: Project, saved: Report, modules: Sequence[str] = ()) -> Report:
    """`saved`, with a `trial` if it has a check on commands or paths."""
    if any(saved["meta"].get(key) for key in ("command", "protect", "when")):
        check = Check(saved["id"], saved["text"], "", [*modules, saved["module"]], saved["meta"])
        saved["trial"] = _trial(project, check, saved)
    return saved


def _trial(project: Project, check: Check, entry: EntryJson) -> Trial:
    past = _past_commands(project) if check.values("command") else []
    fired = [ran for ran in past if _fires(project, check, ran)]
    examples = list(dict.fromkeys(_shown(check, ran) for ran in reversed(fired)))
    if check.values("command"):
        missed = _missed_command(check, past, fired, entry["meta"])
    else:
        missed = _missed_write(project, check, entry["meta"])
    return {
        "commands": len(past),
        "fired": len(fired),
        "examples": examples[:_EXAMPLES],
        "missed": missed,
    }


def _past_commands(project: Project) -> list[Ran]:
    """What the hooks saw, and the other sessions in transcripts if those are read. Oldest first."""
    found = recent.read(project)
    if switch.is_on(project):
        seen = {ran.session for ran in found}
        query = "SELECT tool, text, session, time FROM turns WHERE action = 'command'"
        query += f" ORDER BY time DESC LIMIT {_MOST_COMMANDS}"
        with indexing.opened(project) as db:
            for tool, line, session, seconds in db.execute(query):
                if session not in seen:
                    found.append(Ran(in_posix(tool, line), project.root, session, seconds))
    return sorted(found, key=lambda ran: ran.seconds)[-_MOST_COMMANDS:]


def _fires(project: Project, check: Check, ran: Ran) -> bool:
    return bool(breaches.command_run(project, check, shell.commands(ran.line), ran.cwd))


def _alike(check: Check, ran: Ran) -> list[str]:
    """The commands in a line that have a program of the check, those that fire first."""
    commands = shell.commands(ran.line)
    named = [each for words in check.values("command") if (each := matching.named(words))]
    programs = set(map(shell.program, named))
    firing = [each for wanted in named for _, each in commands if matching.is_run_by(wanted, each)]
    others = [each for _, each in commands if shell.program(each) in programs]
    return [" ".join(each.words) for each in firing + others]


def _shown(check: Check, ran: Ran) -> str:
    return masking.shorten(next(iter(_alike(check, ran)), ran.line), _EXAMPLE_TOKENS)


def _missed_command(
    check: Check, past: list[Ran], fired: list[Ran], meta: Mapping[str, str]
) -> str:
    """If none of the latest commands fires: the one that may have drawn the rule."""
    lately = [ran for ran in past[-_LATEST_CALLS:] if time.time() - ran.seconds < _LATELY_SECONDS]
    if any(ran in fired for ran in lately):
        return ""
    suspects = [ran for ran in lately if _alike(check, ran)]
    if not suspects and "said" in meta:  # It quotes the user, so some call may well have drawn it.
        suspects = lately
    return _shown(check, suspects[-1]) if suspects else ""


def _missed_write(project: Project, check: Check, meta: Mapping[str, str]) -> str:
    """Likewise of the files last written. Here only a quote tells that there was a correction."""
    since = time.time() - _LATELY_SECONDS
    writes = [e for e in events.recent(project) if e["e"] in events.WRITES and e["t"] > since]
    paths = [event["p"] for event in writes[-_LATEST_CALLS:]]
    is_caught = check.matching("protect", paths) or check.matching("when", paths)
    return paths[-1] if paths and "said" in meta and not is_caught else ""
