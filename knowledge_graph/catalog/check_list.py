"""The flat list of checks that the hook before each call reads in place of the index."""

import json
import os
import sqlite3
import time
import zlib
from typing import TypedDict

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index
from knowledge_graph.entries.model import Entry
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.guard import checks
from knowledge_graph.runtime.project import Project

_MAY_HAVE_CHECK = " OR ".join(f"""meta LIKE '%"{key}"%'""" for key in checks.KEYS)


class _Listed(TypedDict):
    stamp: str
    checks: list[list[object]]  # each the arguments of a `Check`


def checked_rules(db: sqlite3.Connection) -> list[Entry]:
    where = f"status = 'admitted' AND kind = 'rule' AND ({_MAY_HAVE_CHECK})"
    return [rule for rule in rule_index.select(db, where) if checks.has_check(rule.meta)]


def modules_of(db: sqlite3.Connection, rule: Entry) -> list[str]:
    query = "SELECT DISTINCT module FROM module_nodes WHERE path = ? ORDER BY 1"
    return [row[0] for row in db.execute(query, (rule.path,))]


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    # Taken before the file is written, so "missing" must never count as up to date.
    missing = "" if os.path.exists(checks.list_path(project)) else time.time_ns()
    attached = zlib.crc32(ascii(_attached_stamps(project)).encode())
    return f"{index.fingerprint_of(db, rule_index.PART)} {attached} {checks.LIST_VERSION} {missing}"


def _attached_stamps(project: Project) -> dict[str, str]:
    paths = checks.markdown_in(project, checks.ATTACHED_FOLDER)
    return {path: localfiles.stamp(project.path(path)) for path in paths}


def _update(project: Project, db: sqlite3.Connection) -> None:
    files: dict[str, _Listed] = {}
    for rule in checked_rules(db):
        (stamp,) = db.execute("SELECT stamp FROM nodes WHERE path = ?", (rule.path,)).fetchone()
        meta = {key: rule.meta[key] for key in checks.ALL_KEYS if key in rule.meta}
        modules, evidence = modules_of(db, rule), " ".join(rule.evidence)
        listed = files.setdefault(rule.path, {"stamp": stamp, "checks": []})
        listed["checks"].append([rule.id, rule.text, rule.path, modules, meta, evidence])
    for path, stamp in _attached_stamps(project).items():
        files[path] = {"stamp": stamp, "checks": []}
        for each in checks.read(project, path):
            files[path]["checks"].append([each.id, each.text, path, each.modules, each.meta, ""])
    text = json.dumps({"version": checks.LIST_VERSION, "files": files})
    localfiles.replace(checks.list_path(project), text)


PART = index.Part("checks", "", _fingerprint, _update, needs=(rule_index.PART,))
