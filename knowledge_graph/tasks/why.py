"""Where an entry came from, what has happened to it, and how it has been used."""

from __future__ import annotations

import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NotRequired, TypedDict, cast

from knowledge_graph.catalog import note_catalog, rule_index, rules_in_force
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import printable
from knowledge_graph.entries import (
    attached_checks,
    candidates,
    check_fields,
    checks,
    nodes,
    past,
    withdrawals,
)
from knowledge_graph.entries.model import Entry, EntryJson
from knowledge_graph.entries.past import Step
from knowledge_graph.eventlog import folded
from knowledge_graph.freshness import codebase, states
from knowledge_graph.lifecycle import entry_actions
from knowledge_graph.runtime import events, git
from knowledge_graph.runtime.guard.checks import has_check
from knowledge_graph.runtime.knowledge import links
from knowledge_graph.runtime.project import ROOT_MODULE, Project, lineage
from knowledge_graph.runtime.text import quoting

Showing = Callable[[str], str]


class UnknownEntryError(UserError):
    """The name is that of no entry, past or present, and of no file or folder."""


_FIRINGS = {events.TOLD: "told", events.DENIED: "stopped"}


class Commit(TypedDict):
    commit: str
    state: str  # verified, and then with a subject and a time, or unverifiable
    subject: NotRequired[str]
    time: NotRequired[int]


class StepJson(TypedDict):
    id: str
    action: str
    text: str
    by: str
    time: int
    commit: str


class Explained(EntryJson):
    commits: list[Commit]
    freshness: states.FreshnessJson | None
    history: list[StepJson]
    use: dict[str, int]
    superseded_by: str
    check: str  # in words; empty if it has none


class Report(TypedDict):
    entries: list[Explained]


def report(project: Project, name: str, shown: Showing = quoting.inert) -> Report:
    """For the entry with the id `name`, or else for those that apply to that path.

    Commits' subjects go through `shown`, which by default makes them safe for a model to read.
    """
    with codebase.opened(project) as code:
        db = code.db
        stored = rule_index.select(db)
        steps = _merged(past.committed(project, db), past.local(project))
        known = _known(project, stored)
        with note_catalog.opened(project) as notes:
            note = notes.get(name) or notes.at(name)
        if name in known:
            entries = [known[name]]
        elif note:
            entries = [note.entry]
        elif os.path.exists(project.path(nodes.resolve(project, name))):
            entries = _of_path(project, db, name, known)
            # A node written by hand has dozens of rules, and few are about one file.
            entries.sort(key=lambda each: os.path.basename(name) not in each.text)
        else:
            entries = [_deleted(name, steps)]
        used = uses(entries, folded.outcomes(project))
        return {"entries": [_explained(code, e, steps, used[e.id], shown) for e in entries]}


def _of_path(
    project: Project, db: sqlite3.Connection, path: str, known: dict[str, Entry]
) -> list[Entry]:
    """The rules that apply there, or that a node holds, and then its module's others."""
    module = entry_actions.module_for(project, path)
    held = rule_index.select(db, "path = ?", path)
    if not held:
        for node in rules_in_force.nodes_over(db, module):
            held += rule_index.select(db, "path = ?", node)
    in_use = [known[each.id] for each in held if known[each.id].status == "admitted"]
    others = [e for e in known.values() if e.status != "admitted" and e.module == module]
    return list({each.id: each for each in in_use + others}.values())


def _explained(
    code: codebase.Codebase, entry: Entry, steps: list[Step], use: dict[str, int], shown: Showing
) -> Explained:
    is_in_use = entry.kind == "rule" and entry.status == "admitted"
    return {
        **entry.as_json(),
        "status": entry.shown_status,
        "commits": [_commit(code, each, shown) for each in entry.evidence if "://" not in each],
        "freshness": states.of_rule(code, entry).as_json() if is_in_use else None,
        "history": [cast(StepJson, step._asdict()) for step in steps if step.id == entry.id],
        "use": use,
        "check": check_fields.described(entry.meta),
        "superseded_by": links.superseded(code.project).get(entry.id, ""),
    }


def uses(entries: list[Entry], log: Iterable[events.Event]) -> dict[str, dict[str, int]]:
    """By id: how often this exact wording was given, and what its sessions then did in its module.

    `loaded` is how often the host read the entry's file, whatever its wording was then.
    A rule with a check also has `told` and `stopped`: how often that fired.
    """
    names = ("delivered", "opened", "loaded", "sessions", "edits_after", "failures_after")
    counts = {entry.id: dict.fromkeys(names, 0) for entry in entries}
    firings = {e.id: dict.fromkeys(_FIRINGS.values(), 0) for e in entries if has_check(e.meta)}
    by_id = {entry.id: entry for entry in entries}
    told: dict[str, dict[str, Entry]] = defaultdict(dict)  # by session
    last: dict[str, object] = {}  # One failure is logged once for each file that it names.
    for event in log:
        kind, session = event["e"], str(event.get("s"))
        for entry in _named(event, by_id):
            counts[entry.id]["delivered" if kind == events.DELIVERED else "opened"] += 1
            if kind == events.DELIVERED:
                counts[entry.id]["sessions"] += entry.id not in told[session]
                told[session][entry.id] = entry
        _count_firing(event, firings)
        if kind == events.LOADED:
            for entry in entries:
                counts[entry.id]["loaded"] += entry.path == event["p"]
        elif kind in (*events.WRITES, events.FAILED):
            above = lineage(event["p"] or ROOT_MODULE) if told[session] else []
            for entry in (each for each in told[session].values() if each.module in above):
                if kind != events.FAILED:
                    counts[entry.id]["edits_after"] += folded.times(event)
                elif last.get(entry.id) != (failure := (session, event["t"], event.get("err"))):
                    counts[entry.id]["failures_after"] += 1
                    last[entry.id] = failure
    return {name: use | firings.get(name, {}) for name, use in counts.items()}


def _count_firing(event: events.Event, counts: dict[str, dict[str, int]]) -> None:
    if event["e"] in _FIRINGS and (rule := str(event.get("rule"))) in counts:
        counts[rule][_FIRINGS[event["e"]]] += 1


def _named(event: events.Event, by_id: dict[str, Entry]) -> list[Entry]:
    ids = event.get("ids") if event["e"] in (events.DELIVERED, events.OPENED) else None
    pairs = ids.items() if isinstance(ids, dict) else ()
    return [by_id[name] for name, digest in pairs if name in by_id and by_id[name].digest == digest]


def _known(project: Project, stored: list[Entry]) -> dict[str, Entry]:
    waiting = [each.entry for each in candidates.load_all(project)]
    attached = attached_checks.meta_by_id(project)
    stored = [replace(each, meta={**each.meta, **attached.get(each.id, {})}) for each in stored]
    return {each.id: each for each in (*waiting, *stored)} | withdrawals.load_all(project)


def _deleted(entry_id: str, steps: list[Step]) -> Entry:
    last = next((step for step in reversed(steps) if step.id == entry_id), None)
    if not last:
        raise UnknownEntryError(str(entry_actions.unknown(entry_id)))
    # Withdrawing a local rule leaves no file, only the decision.
    reason = "ended on this machine" if last.action == "withdrawn" else "deleted from its node"
    meta = {"reason": reason, "by": last.by if last.action == "removed" else ""}
    return Entry(entry_id, last.text, ROOT_MODULE, status="withdrawn", origin="unknown", meta=meta)


def _merged(committed: list[Step], local: list[Step]) -> list[Step]:
    """A decision that was made here and then committed is told once, by its commit."""
    shared = {(step.id, step.action == "removed", step.text) for step in committed}
    pending = (s for s in local if (s.id, s.action == "withdrawn", s.text) not in shared)
    return sorted([*committed, *pending], key=lambda step: step.time)


def _commit(code: codebase.Codebase, name: str, shown: Showing) -> Commit:
    """One that a squash or a shallow clone has lost is unverifiable, which is not to say wrong."""
    if not (checks.short_hash(code.project, name) and code.has_commit(name)):
        return {"commit": name, "state": "unverifiable"}
    line = git.ask(code.project.root, "log", "-1", "--format=%ct %s", name, "--")
    seconds, _, subject = shown(printable(line)).partition(" ")
    return {"commit": name, "state": "verified", "subject": subject, "time": int(seconds or 0)}
