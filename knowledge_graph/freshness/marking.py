"""Which rules were stale at the last refresh, so that a hook can say so without reading code."""

import hashlib
import json
import sqlite3

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index
from knowledge_graph.entries.model import Entry
from knowledge_graph.freshness import anchors, codebase, following, states
from knowledge_graph.mining import history
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import Project

_SCHEMA = """
CREATE TABLE staleness (
    id TEXT PRIMARY KEY,
    meta TEXT NOT NULL,  -- as in `entries`, so that confirming a rule ends its mark at once
    seen TEXT NOT NULL,  -- the stamps of its anchors' files
    stale INTEGER NOT NULL
);
"""


def _anchored(project: Project, db: sqlite3.Connection) -> dict[tuple[str, str, str], Entry]:
    """Each anchored rule, by all that its staleness depends on."""
    found, commits = {}, index.fingerprint_of(db, history.PART)
    for rule in rule_index.select(db, f"""status = 'admitted' AND meta LIKE '%"{anchors.KEY}"%'"""):
        paths = (
            rule.module if each.path == anchors.OWN_MODULE else each.path
            for each in anchors.of_rule(rule)
        )
        # Where a missing file went is for the history to tell.
        stamps = (localfiles.stamp(project.path(path)) or commits for path in paths)
        found[rule.id, json.dumps(dict(rule.meta)), " ".join(stamps)] = rule
    return found


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    return hashlib.sha256(ascii(list(_anchored(project, db))).encode()).hexdigest()


def _update(project: Project, db: sqlite3.Connection) -> None:
    known = {tuple(row[:3]): row[3] for row in db.execute("SELECT * FROM staleness")}
    code = codebase.Codebase(project, db)

    def is_stale(rule: Entry) -> bool:
        return states.Freshness(rule, following.of_rule(code, rule)).state == "stale"

    rows = [
        (*key, known[key] if key in known else is_stale(rule))
        for key, rule in _anchored(project, db).items()
    ]
    with index.writing(db):
        db.execute("DELETE FROM staleness")
        db.executemany("INSERT OR REPLACE INTO staleness VALUES (?, ?, ?, ?)", rows)


_NEEDS = (rule_index.PART, history.PART, codebase.PART)
PART = index.Part(rules.STALENESS_PART, _SCHEMA, _fingerprint, _update, needs=_NEEDS)
