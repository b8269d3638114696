"""The rules that agents are given: all of them, or those that apply to a path."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable

from knowledge_graph.catalog import rule_index
from knowledge_graph.entries.model import Entry
from knowledge_graph.runtime.knowledge import links, rules
from knowledge_graph.runtime.project import Project, lineage


def everywhere(project: Project, db: sqlite3.Connection) -> list[Entry]:
    """Each once, in the order of their files."""
    return _standing(project, rule_index.select(db, "status = 'admitted'"))


def with_ids(project: Project, db: sqlite3.Connection, ids: Iterable[str]) -> list[Entry]:
    """Those of `everywhere` that have one of `ids`."""
    where = "status = 'admitted' AND id IN (SELECT value FROM json_each(?))"
    return _standing(project, rule_index.select(db, where, json.dumps(list(ids))))


def by_section(project: Project, db: sqlite3.Connection) -> Counter[str]:
    """How many of `everywhere` each section has, without making an Entry of each."""
    of_skills = rule_index.select(
        db, "path IN (SELECT path FROM nodes WHERE path LIKE '%skill.md')"
    )
    steps = {(rule.path, rule.id) for rule in of_skills if rule.is_skill_step}
    superseded = links.superseded(project)
    query = "SELECT path, id, section FROM entries WHERE status = 'admitted' ORDER BY path"
    sections: dict[str, str] = {}
    for path, rule_id, section in db.execute(query):
        if rule_id not in superseded and (path, rule_id) not in steps:
            sections.setdefault(rule_id, section)
    return Counter(sections.values())


def at(project: Project, db: sqlite3.Connection, path: str) -> list[Entry]:
    """Those of the nearest node first."""
    found = []
    for node in nodes_over(db, path):
        found += rule_index.select(db, "status = 'admitted' AND path = ?", node)
    return _standing(project, found)


def nodes_over(db: sqlite3.Connection, path: str) -> list[str]:
    """The files whose rules hold for all of a file or folder, the nearest first."""
    found = (node for module in lineage(path) for node in rules.nodes_of(db, module))
    return list(dict.fromkeys(found))


def _standing(project: Project, admitted: list[Entry]) -> list[Entry]:
    superseded = links.superseded(project)
    first: dict[str, Entry] = {}
    for rule in admitted:
        if not (rule.is_skill_step or rule.id in superseded):
            first.setdefault(rule.id, rule)
    return list(first.values())
