"""Files that agents keep reading before they edit another: dependencies that no import shows."""

import os
import sqlite3
from dataclasses import dataclass
from functools import cache
from typing import TypedDict

from knowledge_graph.core import tree
from knowledge_graph.mining import bursts
from knowledge_graph.mining.cochange import MIN_SHARE, MIN_TOGETHER, supported_share
from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.project import Project

PART = bursts.PART
# What is read before nearly every edit, such as a README, is a habit and not a dependency.
_HABIT_SHARE = 0.8
_HABIT_BURSTS = 10

_REPEATED = """
WITH edits AS (SELECT path, count(*) AS total FROM burst_files GROUP BY path)
SELECT read, path, count(*), total, count(DISTINCT session)
FROM burst_reads JOIN bursts ON id = burst_id JOIN edits USING (path)
WHERE read != path GROUP BY read, path HAVING count(*) >= max(?, ? * total)"""
_BURSTS_BY_READ = "SELECT read, count(DISTINCT burst_id) FROM burst_reads GROUP BY read"


@dataclass(frozen=True)
class Sequence:
    """`read` was read first in `together` of the `total` bursts that edited `write`."""

    read: str
    write: str
    together: int
    total: int
    sessions: int

    @property
    def strength(self) -> float:
        return supported_share(self.together, self.total)


class SequenceReport(TypedDict):
    read: str
    write: str
    together: int
    total: int
    sessions: int


def repeated(project: Project, db: sqlite3.Connection, limit: int | None = None) -> list[Sequence]:
    """The strongest first, among files that still exist. `db` must have PART current."""
    excluded = tree.excluder(project)
    bursts_by_read = dict(db.execute(_BURSTS_BY_READ).fetchall())
    all_bursts = db.execute("SELECT count(*) FROM bursts").fetchone()[0]

    @cache
    def matters(path: str) -> bool:
        is_own = not (filekinds.is_noise(path) or excluded(path))
        return is_own and os.path.isfile(project.path(path))

    def is_habit(each: Sequence) -> bool:
        others = all_bursts - each.total
        elsewhere = bursts_by_read[each.read] - each.together
        return bool(others >= _HABIT_BURSTS and elsewhere >= _HABIT_SHARE * others)

    found = [Sequence(*row) for row in db.execute(_REPEATED, (MIN_TOGETHER, MIN_SHARE))]
    kept = [s for s in found if matters(s.read) and matters(s.write) and not is_habit(s)]
    return sorted(kept, key=lambda s: (-s.strength, -s.sessions, s.write, s.read))[:limit]
