"""A prediction as commands and MCP tools report it."""

import os
import sqlite3
from typing import NotRequired, TypedDict

from knowledge_graph.core.files import printable
from knowledge_graph.mining import calibration, history
from knowledge_graph.runtime.prediction import predict
from knowledge_graph.runtime.project import Project, module_of

PARTS = (calibration.PART,)


class Report(TypedDict):
    modules: "list[predict.Prediction]"
    files: "list[predict.Prediction]"
    note: NotRequired[str]
    asked: NotRequired[list[str]]  # `kg predict` adds the paths, or the error in a piped line
    error: NotRequired[str]


def report(project: Project, db: sqlite3.Connection, paths: list[str]) -> Report:
    """`modules` and `files` for some files or folders, with a `note` if history says nothing.

    `db` must have PARTS current.
    """
    queries = [_query(project, db, path) for path in paths]
    levels = predict.predict(project, db, queries)
    found: Report = {"modules": levels["modules"], "files": levels["files"]}
    if any(found.values()):
        if any(_was_changed(db, module_of(path)) for path in queries):
            return found
        note = f"No commit or edit links {', '.join(paths)} yet. These are by names and imports."
    elif history.count(db):
        note = f"Nothing is known to change with {', '.join(paths)}: no commit or edit links it."
    else:
        note = "Nothing is known yet: this project has no git history, and no edits link this."
    return {**found, "note": note}


def _was_changed(db: sqlite3.Connection, module: str) -> bool:
    query = "SELECT 1 FROM changes WHERE module = :name UNION ALL"
    query += " SELECT 1 FROM burst_files WHERE module = :name LIMIT 1"
    return db.execute(query, {"name": module}).fetchone() is not None


def _query(project: Project, db: sqlite3.Connection, path: str) -> str:
    if os.path.isdir(project.path(path)):
        return f"{printable(path)}/"
    exists = os.path.lexists(project.path(path))
    return printable(path) if exists else history.current_name(db, printable(path))
