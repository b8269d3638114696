"""The module map: each module's activity and coverage, and which change together."""

import sqlite3
from collections.abc import Container, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import islice

from knowledge_graph.catalog import rule_index, rules_in_force
from knowledge_graph.core import index, tree
from knowledge_graph.dashboard import entry_api
from knowledge_graph.dashboard.asked import Asked, Report, not_found
from knowledge_graph.entries import candidates
from knowledge_graph.freshness import states
from knowledge_graph.mining import activity, bursts, cochange, history
from knowledge_graph.runtime.project import Project, module_of

# More would only cover the map. One module's own links are never cut short by this.
MAP_LINKS = 300

_SCHEMA = """CREATE TABLE map_modules (module TEXT);
CREATE TABLE map_links (source TEXT, target TEXT, strength REAL, together INTEGER);"""
_LINKS = "SELECT source, target, strength, together FROM map_links"


def whole(project: Project, asked: Asked) -> Report:
    with _opened(project) as db:
        active = activity.of_modules(project, db)
        modules = _modules(project, db, active)
        rows = db.execute(f"{_LINKS} ORDER BY rowid")
        links = list(islice(_between(rows, modules), MAP_LINKS))
    listed = list(modules.values())
    paged = "limit" in asked.query or "offset" in asked.query
    found = asked.page("modules", listed) if paged else {"modules": listed}
    blind = [each.module for each in activity.blind_spots(active)]
    return found | {"links": links, "blind_spots": blind}


def module(project: Project, asked: Asked) -> Report:
    """Its `entries` are the rules that apply there, the nearest first, and then its candidates."""
    name = asked.required("name")
    with _opened(project) as db:
        modules = _modules(project, db, activity.of_modules(project, db))
        if name not in modules:
            raise not_found("module", name, modules)
        rows = db.execute(f"{_LINKS} WHERE ? IN (source, target) ORDER BY rowid", (name,))
        links = list(_between(rows, modules))
        applying = rules_in_force.at(project, db, name)
    known = entry_api.everything(project)
    in_force = [known[e.id] | {"path": e.path, "line": e.line} for e in applying if e.id in known]
    waiting = [
        known[each.entry.id]
        for each in candidates.load_all(project)
        if each.entry.kind == "rule" and name in each.scope and each.entry.id in known
    ]
    counts = {"links": links, "rules": len(in_force), "candidates": waiting}
    return modules[name] | counts | asked.page("entries", in_force + waiting)


def _opened(project: Project) -> AbstractContextManager[sqlite3.Connection]:
    return index.current(project, rule_index.PART, _PART)


def _modules(
    project: Project, db: sqlite3.Connection, active: list[activity.Activity]
) -> dict[str, Report]:
    """By name, the busiest first."""
    blind = {each.module for each in activity.blind_spots(active)}
    nodes = activity.team_nodes(db)
    stale = {each.rule.path for each in states.of_project(project) if each.state == "stale"}
    held = db.execute("SELECT module, path FROM module_nodes")
    stale |= {nodes[name] for name, path in held if path in stale and name in nodes}
    idle = sorted((_folders(project, db) | nodes.keys()) - {each.module for each in active})
    everything = [
        *active,
        *(activity.Activity(m, 0, 0, 0, activity.node_over(m, nodes)) for m in idle),
    ]

    def state(each: activity.Activity) -> str:
        if each.node in stale:
            return "stale"
        if each.node:
            return "covered" if each.module in nodes else "inherited"
        return "blind" if each.module in blind else "quiet"

    return {e.module: vars(e) | {"heat": e.heat, "state": state(e)} for e in everything}


def _folders(project: Project, db: sqlite3.Connection) -> set[str]:
    """Those with work in them. Walking the tree is slow, so it is only for want of a history."""
    known = {row[0] for row in db.execute("SELECT module FROM map_modules")}
    excluded = tree.excluder(project)
    return {each for each in known or _holding(tree.files(project)) if not excluded(f"{each}/")}


def _holding(paths: Iterable[str]) -> set[str]:
    return {module_of(path) for path in paths if activity.is_work(path)}


def _between(rows: Iterable[sqlite3.Row], modules: Container[str]) -> Iterator[Report]:
    return (dict(row) for row in rows if row["source"] in modules and row["target"] in modules)


def _update(_: Project, db: sqlite3.Connection) -> None:
    pairs = cochange.steady_pairs(db)
    present = _holding(row[0] for row in db.execute("SELECT path FROM history_files WHERE present"))
    with index.writing(db):
        db.execute("DELETE FROM map_modules")
        db.execute("DELETE FROM map_links")
        db.executemany("INSERT INTO map_modules VALUES (?)", [(each,) for each in present])
        links = [(p.path, p.partner, round(p.share, 3), p.together) for p in pairs]
        db.executemany("INSERT INTO map_links VALUES (?, ?, ?, ?)", links)


_PART = index.derived("map", _SCHEMA, _update, history.PART, bursts.PART)
