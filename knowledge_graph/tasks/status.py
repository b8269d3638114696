"""What is known about a project, where the work is, and whether the hooks are alive."""

import os
import sqlite3
from dataclasses import asdict
from typing import Final, TypedDict, cast

from knowledge_graph.catalog import rules_in_force
from knowledge_graph.core import index, memo
from knowledge_graph.core.folder_kinds import deserves_node
from knowledge_graph.core.phrases import counted
from knowledge_graph.entries import nodes
from knowledge_graph.freshness import codebase, states
from knowledge_graph.mining import activity
from knowledge_graph.runtime import events, faults, git
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import LAUNCHER, Project
from knowledge_graph.search import query, unanswered
from knowledge_graph.search.answers import Topic
from knowledge_graph.tasks import injections, recap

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
    injected: injections.Cost
    recap: recap.Report
    last_event: "events.Event | None"
    last_fault: "faults.Fault | None"
    problems: list[str]


def report(project: Project, days: int = recap.WEEK) -> Report:
    with memo.one_pass():
        return _report(project, days)


def _report(project: Project, days: int) -> Report:
    log = activity.recent_events(project)
    with query.opened(project) as search:
        active = activity.of_modules(project, search.db, log)
        counts, notes = _counts(project, search.db), search.notes.count()
        problems = [*search.problems, *nodes.misencoded(project, _maybe_misencoded(search.db))]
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
        "injected": injections.cost(injections.latest(project)),
        "recap": recap.report(project, days),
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
        (not (found["nodes"] or found["rules"]), _NO_NODES),
        (found["freshness"]["stale"], f"{stale}: the code has changed or gone. See `kg decay`."),
    )
    return [text for holds, text in conditions if holds] + list(found["problems"])


def injected(found: Report) -> str:
    return injections.worded(found["injected"])


def evidence(module: ModuleReport) -> str:
    """An Activity's counts in words, such as `7 commits, 1 failure`."""
    keys: Final = ("commits", "edits", "failures")
    return ", ".join(counted(module[key], key[:-1]) for key in keys if module[key])


def _maybe_misencoded(db: sqlite3.Connection) -> list[str]:
    """The nodes that the index does not know to be all ASCII."""
    query = "SELECT path FROM nodes WHERE text = '' OR length(text) < length(CAST(text AS BLOB))"
    return sorted(row[0] for row in db.execute(query))


def _counts(project: Project, db: sqlite3.Connection) -> dict[str, int]:
    in_force = rules_in_force.by_section(project, db)
    paths = [row[0] for row in db.execute("SELECT path FROM nodes WHERE text > ''")]
    return {
        "nodes": sum(not rules.is_local(path) for path in paths),
        "rules": in_force.total(),
        "prohibitions": in_force["prohibition"],
    }
