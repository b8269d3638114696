"""What is known about a project, where the work is, and whether the hooks are alive."""

import os
import sqlite3
from collections import Counter
from dataclasses import asdict
from typing import Final, TypedDict, cast

from knowledge_graph.core import index
from knowledge_graph.core.folder_kinds import deserves_node
from knowledge_graph.core.phrases import counted
from knowledge_graph.entries import nodes
from knowledge_graph.eventlog import folded
from knowledge_graph.freshness import codebase, states
from knowledge_graph.lint.run import misencoded
from knowledge_graph.mining import activity
from knowledge_graph.runtime import events, faults, git
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import LAUNCHER, Project
from knowledge_graph.search import query, unanswered
from knowledge_graph.search.answers import Topic

SHOWN = 5

_NO_NODES = "No rules yet. `kg remember` saves one, and `kg init` looks for some in history."
BUSIEST = "Busiest modules (most need no rule; `kg evidence MODULE` shows what went wrong there)"


class ModuleReport(TypedDict):
    module: str
    commits: int
    edits: int
    failures: int
    node: str


class Coverage(TypedDict):
    modules: int
    covered: int
    share: float


class Cost(TypedDict):
    tokens: int
    times: int
    sessions: int
    since: int | None
    by_moment: dict[str, int]


class Report(TypedDict):
    project: str
    installed: bool
    paused: bool
    nodes: int
    rules: int
    prohibitions: int
    notes: int
    candidates: int
    freshness: dict[str, int]
    coverage: Coverage
    blind_spots: list[ModuleReport]
    hot_modules: list[ModuleReport]
    unanswered: list[Topic]
    injected: Cost
    last_event: "events.Event | None"
    last_fault: "faults.Fault | None"
    problems: list[str]


def report(project: Project) -> Report:
    log = activity.recent_events(project)
    with query.opened(project) as search:
        active = activity.of_modules(project, search.db, log)
        counts, notes = _counts(search.db), search.notes.count()
        problems = [*search.problems, *misencoded(project, nodes.paths(project))]
        to_write = unanswered.topics(project, search.covers, SHOWN)
    with index.current(project, codebase.PART) as db:
        freshness = states.counts(states.of_codebase(codebase.Codebase(project, db)))
    if git.is_partial(project.root):
        problems.append(f"Note that {git.PARTIAL}. {git.PARTIAL_REMEDY}")
    total = sum(each.heat for each in active)
    return {
        "project": project.root,
        "installed": os.path.isfile(project.path(LAUNCHER)),
        "paused": project.is_paused(),
        "nodes": counts["nodes"],
        "rules": counts["rules"],
        "prohibitions": counts["prohibitions"],
        "notes": notes,
        "candidates": len(rules.waiting(project)),
        "freshness": freshness,
        "coverage": {
            "modules": len(active),
            "covered": sum(bool(each.node) for each in active),
            "share": round(sum(each.heat for each in active if each.node) / (total or 1), 3),
        },
        "blind_spots": described(activity.blind_spots(active)[:SHOWN]),
        "hot_modules": described(active[:SHOWN]),
        "unanswered": to_write,
        "injected": cost(deliveries(project)),
        # Reading a node from the command line says nothing of whether the hooks work.
        "last_event": next((e for e in reversed(log) if e["e"] != events.OPENED), None),
        "last_fault": faults.last(project),
        "problems": problems,
    }


def described(modules: list[activity.Activity]) -> list[ModuleReport]:
    return [cast(ModuleReport, asdict(each)) for each in modules]


def headline(found: Report) -> str:
    """A report's counts. Coverage is left out: most modules are best off with no node."""
    keys: Final = ("nodes", "rules", "prohibitions", "notes", "candidates")
    counts = (counted(found[key], key[:-1]) for key in keys if found[key] or key == "nodes")
    return f"{', '.join(counts)}."


def busiest(found: Report) -> list[ModuleReport]:
    """Code before documentation and examples."""
    return sorted(found["hot_modules"], key=lambda each: not deserves_node(each["module"]))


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


def evidence(module: ModuleReport) -> str:
    """An Activity's counts in words, such as `7 commits, 1 failure`."""
    keys: Final = ("commits", "edits", "failures")
    return ", ".join(counted(module[key], key[:-1]) for key in keys if module[key])


def _counts(db: sqlite3.Connection) -> dict[str, int]:
    row = db.execute(
        "SELECT (SELECT count(*) FROM nodes WHERE text > '') AS nodes,"
        " count(*) FILTER (WHERE kind = 'rule') AS rules,"
        " count(*) FILTER (WHERE kind = 'rule' AND section = 'prohibition') AS prohibitions"
        " FROM entries WHERE status = 'admitted'"
    )
    return dict(row.fetchone())


def deliveries(project: Project) -> "list[events.Event]":
    """What hooks gave agents lately, oldest first."""
    given = folded.latest(project, events.DELIVERED)
    return [event for event in given if isinstance(event.get("tokens"), int)]


def cost(given: "list[events.Event]") -> Cost:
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
