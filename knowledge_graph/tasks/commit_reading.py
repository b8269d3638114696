"""A refresh reads each commit's diff once, for the guard and for search together."""

import sqlite3
from dataclasses import replace

from knowledge_graph.guard import fixes
from knowledge_graph.mining import history
from knowledge_graph.runtime.project import Project
from knowledge_graph.search import patch_source


def _update(project: Project, db: sqlite3.Connection, grown_from: int = 0) -> None:
    with patch_source.opened(project) as commits:
        fixes.update(project, db, patch_source.reader(project, commits), grown_from=grown_from)


def _extend(project: Project, db: sqlite3.Connection, before: str) -> bool:
    if last := history.id_at(db, before):
        _update(project, db, last)
    return bool(last)


PART = replace(fixes.PART, update=_update, shortcut=_extend)
