"""What is known about a project, where it is blind, and whether the hooks are alive."""

from __future__ import annotations

import os
import sqlite3
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from knowledge_graph.core import index
from knowledge_graph.core.phrases import counted
from knowledge_graph.eventlog import folded
from knowledge_graph.freshness import codebase, states
from knowledge_graph.mining import activity
from knowledge_graph.runtime import events, faults
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import LAUNCHER, Project
from knowledge_graph.search import query, unanswered

Report = Mapping[str, Any]

SHOWN = 5

_NO_NODES = "Add rules with `kg init`, `kg remember` or, in Claude Code, `/knowledge-graph init`."


def report(project: Project) -> dict[str, Any]:
    log = activity.recent_events(project)
    with query.opened(project) as search:
        active = activity.of_modules(project, search.db, log)
        counts = _counts(search.db) | {"notes": search.notes.count()}
        problems = search.problems
        to_write = unanswered.topics(project, search.covers, SHOWN)
    with index.current(project, codebase.PART) as db:
        freshness = states.counts(states.of_codebase(codebase.Codebase(project, db)))
    total = sum(each.heat for each in active)
    return {
        "project": project.root,
        "installed": os.path.isfile(project.path(LAUNCHER)),
        "paused": project.is_paused(),
        **counts,
        "candidates": len(rules.waiting(project)),
        "freshness": freshness,
        "coverage": {
            "modules": len(active),
            "covered": sum(bool(each.node) for each in active),
            "share": round(sum(each.heat for each in active if each.node) / (total or 1), 3),
        },
        "blind_spots": [asdict(each) for each in activity.blind_spots(active)[:SHOWN]],
        "hot_modules": [asdict(each) for each in active[:SHOWN]],
        "unanswered": to_write,
        "injected": cost(deliveries(project)),
        # Reading a node from the command line says nothing of whether the hooks work.
        "last_event": next((e for e in reversed(log) if e["e"] != events.OPENED), None),
        "last_fault": faults.last(project),
        "problems": problems,
    }


def headline(found: Report) -> str:
    """The counts and the coverage of a report, in a sentence or two."""
    names = ("node", "rule", "prohibition", "note", "candidate")
    counts = (counted(found[f"{n}s"], n) for n in names if found[f"{n}s"] or n == "node")
    coverage = found["coverage"]
    covered = (
        f" Nodes cover {coverage['covered']} of {counted(coverage['modules'], 'active module')}"
        f" and {coverage['share']:.0%} of recent work."
    )
    return f"{', '.join(counts)}.{covered if coverage['modules'] and found['nodes'] else ''}"


def warnings(found: Report) -> list[str]:
    """What keeps a report's project from working as it should."""
    stale = counted(found["freshness"]["stale"], "stale rule")
    conditions = (
        (found["paused"], "Paused: nothing is logged or injected until `kg resume`."),
        (not found["installed"], "Not installed here: `kg install` adds the hooks and the server."),
        (not found["nodes"], _NO_NODES),
        (found["freshness"]["stale"], f"{stale}: the code has changed or gone. See `kg decay`."),
    )
    return [text for holds, text in conditions if holds] + list(found["problems"])


def injected(found: Report) -> str:
    given = found["injected"]
    if not given["times"]:
        return "nothing yet"
    return f"{counted(given['tokens'], 'token')} in {counted(given['sessions'], 'session')}"


def evidence(module: Report) -> str:
    """An Activity's counts in words, such as `7 commits, 1 failure`."""
    names = ("commit", "edit", "failure")
    return ", ".join(counted(module[f"{n}s"], n) for n in names if module[f"{n}s"])


def _counts(db: sqlite3.Connection) -> dict[str, int]:
    row = db.execute(
        "SELECT (SELECT count(*) FROM nodes WHERE text > '') AS nodes,"
        " count(*) FILTER (WHERE kind = 'rule') AS rules,"
        " count(*) FILTER (WHERE kind = 'rule' AND section = 'prohibition') AS prohibitions"
        " FROM entries WHERE status = 'admitted'"
    )
    return dict(row.fetchone())


def deliveries(project: Project) -> list[events.Event]:
    """What hooks gave agents lately, oldest first."""
    given = folded.latest(project, events.DELIVERED)
    return [event for event in given if isinstance(event.get("tokens"), int)]


def cost(given: list[events.Event]) -> dict[str, Any]:
    by_moment: Counter[str] = Counter()
    for event in given:
        by_moment[str(event.get("via", ""))] += event["tokens"]
    return {
        "tokens": by_moment.total(),
        "times": len(given),
        "sessions": len({str(event.get("s")) for event in given}),
        "since": given[0]["t"] if given else None,
        "by_moment": dict(by_moment.most_common()),
    }
