"""Which modules were worked on lately, and which of those have no node."""

from __future__ import annotations

import os
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass

from knowledge_graph.core import folder_kinds, index, tree
from knowledge_graph.mining import history, subjects
from knowledge_graph.runtime import events, filekinds
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import ROOT_MODULE, Project, lineage, module_of

RECENT_COMMITS = 500

_ACTIVE = 3
_RECENT_EVENT_BYTES = 500_000
_SCHEMA = "CREATE TABLE module_commits (module TEXT, commits INTEGER);"


@dataclass(frozen=True)
class Activity:
    """A module's recent commits, and what agents did in it."""

    module: str
    commits: int
    edits: int
    failures: int
    node: str  # its own, or the nearest above it short of the root's; empty if there is none

    @property
    def heat(self) -> int:
        return self.commits + self.edits + 2 * self.failures


def of_modules(
    project: Project, db: sqlite3.Connection, log: list[events.Event] | None = None
) -> list[Activity]:
    """The modules that were worked on lately, busiest first. Needs the entries."""
    log = recent_events(project) if log is None else log
    with index.current(project, _COMMITS) as counted_db:
        commits = Counter(dict(counted_db.execute("SELECT * FROM module_commits").fetchall()))
    worked = Counter((e["e"], e["p"]) for e in log if e["p"] and e["e"] != events.READ)
    edits: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    for (kind, path), count in worked.items():
        if kind in (*events.WRITES, events.FAILED) and is_work(path):
            (failures if kind == events.FAILED else edits)[module_of(path)] += count
    nodes = team_nodes(db)
    excluded = tree.excluder(project)
    found = [
        Activity(module, commits[module], edits[module], failures[module], node_over(module, nodes))
        for module in commits.keys() | edits.keys() | failures.keys()
        if not excluded(f"{module}/") and os.path.isdir(project.path(module))
    ]
    return sorted(found, key=lambda each: (-each.heat, each.module))


def team_nodes(db: sqlite3.Connection) -> dict[str, str]:
    """By module. One person's local rule does not cover a module for the team."""
    held = db.execute("SELECT module, path FROM module_nodes ORDER BY path")
    return {module: path for module, path in held if not rules.is_local(path)}


def recent_events(project: Project) -> list[events.Event]:
    return events.recent(project, _RECENT_EVENT_BYTES)


def blind_spots(active: list[Activity]) -> list[Activity]:
    """Busiest first, but documentation, examples and assets after the code."""
    found = (each for each in active if not each.node and each.heat >= _ACTIVE)
    return sorted(found, key=lambda each: not folder_kinds.deserves_node(each.module))


def is_work(path: str) -> bool:
    """Not what a tool wrote, nor configuration in a hidden folder, where no node belongs."""
    return not (path.startswith(".") or os.path.isabs(path) or filekinds.is_noise(path))


def node_over(module: str, nodes: dict[str, str]) -> str:
    above = lineage(module)[:-1] or [ROOT_MODULE]
    return next((nodes[each] for each in above if each in nodes), "")


def _count_commits(project: Project, db: sqlite3.Connection) -> None:
    latest = db.execute("SELECT * FROM commits ORDER BY id DESC LIMIT ?", (RECENT_COMMITS,))
    routine = {str(c["id"]) for c in latest if subjects.is_routine(c["subject"], c["author"])}
    by_module: dict[str, set[str]] = defaultdict(set)
    for path, commits in db.execute(
        "SELECT path, group_concat(commit_id) FROM history WHERE focused AND present"
        " AND commit_id > (SELECT max(id) FROM commits) - ? GROUP BY file_id",
        (RECENT_COMMITS,),
    ):
        if is_work(path) and (chosen := set(commits.split(",")) - routine):
            by_module[module_of(path)] |= chosen
    with index.writing(db):
        db.execute("DELETE FROM module_commits")
        counts = [(module, len(commits)) for module, commits in by_module.items()]
        db.executemany("INSERT INTO module_commits VALUES (?, ?)", counts)


_COMMITS = index.derived("commits by module", _SCHEMA, _count_commits, history.PART)
