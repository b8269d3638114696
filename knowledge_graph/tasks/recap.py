"""What the hooks did lately, and by which rule. These are counts, and show no cause."""

from __future__ import annotations

import time
from collections import Counter
from typing import TypedDict

from knowledge_graph.catalog import check_list, rule_index, rules_in_force
from knowledge_graph.core import index
from knowledge_graph.core.phrases import counted
from knowledge_graph.entries import attached_checks, past
from knowledge_graph.entries.model import Entry
from knowledge_graph.eventlog import folded
from knowledge_graph.runtime import events
from knowledge_graph.runtime.guard.checks import has_check
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking
from knowledge_graph.tasks import injections

WEEK = 7
MAX_DAYS = 3650
FIRST_STEP = (
    'Correct your agent as you normally would ("no, we use pnpm here"), and it is kept as a rule. '
    "Or write one: `kg remember 'Use pnpm, never npm' --local --command 'npm install' --enforce`."
)

_DAY = 86_400
_NAMED_TOKENS = 16


class Counted(TypedDict):
    id: str  # of a rule, or the hash of a fix that an edit undid
    kind: str  # rule or commit
    text: str  # as it now reads, or last read; empty if that is not known
    times: int


class Group(TypedDict):
    total: int
    rules: list[Counted]  # the most frequent first


class Report(TypedDict):
    days: int
    stopped: Group  # a call or the end of a turn was refused
    warned: Group
    caught: Group  # a correction became a local rule
    repeated: Group
    never_fired: Group  # rules with a check, and `total` is their number
    cost: injections.Cost
    advice: str  # what to try first, if nothing happened


def report(project: Project, days: int = WEEK) -> Report:
    since = time.time() - days * _DAY
    log = [event for event in folded.of_rules(project) if event["t"] >= since]
    named = {str(event.get("rule")) for event in log} | attached_checks.meta_by_id(project).keys()
    with index.current(project, rule_index.PART) as db:
        named.update(rule.id for rule in check_list.checked_rules(db))
        in_force = rules_in_force.with_ids(project, db, named)
    texts = {step.id: step.text for step in past.local(project)} if log else {}
    texts |= {rule.id: rule.text for rule in in_force}
    stopped, warned = _group(log, events.DENIED, texts), _group(log, events.TOLD, texts)
    fired = {each["id"] for each in stopped["rules"] + warned["rules"]}
    return {
        "days": days,
        "stopped": stopped,
        "warned": warned,
        "caught": _group(log, events.CAUGHT, texts),
        "repeated": _group(log, events.REPEATED, texts),
        "never_fired": _unfired(project, in_force, fired),
        "cost": injections.cost([e for e in injections.latest(project) if e["t"] >= since]),
        "advice": "" if log else FIRST_STEP,
    }


def rows(found: Report) -> list[tuple[str, str]]:
    """A label and a line for each thing that happened, with the rule most often behind it."""
    groups = (
        ("Stopped", "time", found["stopped"]),
        ("Warned", "time", found["warned"]),
        ("Caught", "correction", found["caught"]),
        ("You repeated", "instruction", found["repeated"]),
        ("Never fired", "check", found["never_fired"]),
    )
    lines = []
    for label, noun, group in groups:
        if group["total"]:
            lines.append((label, f"{counted(group['total'], noun)}: {_named(group['rules'])}"))
    return [*lines, ("Cost", injections.worded(found["cost"]))]


def _group(log: list[events.Event], kind: str, texts: dict[str, str]) -> Group:
    times = Counter(str(event["rule"]) for event in log if event["e"] == kind)
    rules: list[Counted] = []
    for name, count in times.most_common():
        is_fix = name.isalnum() and name not in texts  # A rule's id has a dash.
        text = f"Keep the fix {name[:7]}" if is_fix else texts.get(name, "")
        rules.append(
            {"id": name, "kind": "commit" if is_fix else "rule", "text": text, "times": count}
        )
    return {"total": times.total(), "rules": rules}


def _unfired(project: Project, in_force: list[Entry], fired: set[str]) -> Group:
    attached = attached_checks.meta_by_id(project)
    rules: list[Counted] = []
    for rule in in_force:
        if rule.id not in fired and has_check(attached.get(rule.id, rule.meta)):
            rules.append({"id": rule.id, "kind": "rule", "text": rule.text, "times": 0})
    return {"total": len(rules), "rules": rules}


def _named(rules: list[Counted]) -> str:
    first, *rest = rules
    named = f'"{masking.shorten(first["text"], _NAMED_TOKENS)}"' if first["text"] else first["id"]
    times = f" ({first['times']})" if rest and first["times"] > 1 else ""
    return f"{named}{times}, and {counted(len(rest), 'other')}" if rest else named
