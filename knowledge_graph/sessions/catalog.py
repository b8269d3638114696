"""Listing and reading indexed sessions."""

import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from knowledge_graph.core.dates import ALWAYS, Period
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session.records import Summary
from knowledge_graph.runtime.text import tokens
from knowledge_graph.runtime.transcripts import summary
from knowledge_graph.sessions import indexing, ownership, passages, switch
from knowledge_graph.sessions.reports import Contents, Listing, Remarks, Session, ShownTurn

_LEAST_ID = 8
_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID")

# Codex names its session in each MCP call, and not in the server's environment.
caller: ContextVar[str] = ContextVar("caller", default="")


def asking_session() -> str:
    """The session whose agent made this call or started this process, if one did."""
    return caller.get() or next(filter(None, map(os.environ.get, _SESSION_VARIABLES)), "")


@contextmanager
def current(project: Project) -> Iterator[tuple[sqlite3.Connection, list[str]]]:
    """The project's index of sessions, up to date, and what could not be read."""
    with indexing.opened(project) as db:
        yield db, indexing.update(project, db)


def chosen_projects(project: Project, all_projects: bool) -> list[Project]:
    """The projects whose sessions may be read: none while the switch is off."""
    if not switch.is_on(project):
        return []
    others = ownership.installed_projects() if all_projects else []
    return [project, *(other for other in others if other.main_root != project.main_root)]


def listing(
    project: Project, limit: int, period: Period = ALWAYS, all_projects: bool = False
) -> Listing:
    """The sessions that were active in `period`, the latest first; all of them if `limit` is 0."""
    projects = chosen_projects(project, all_projects)
    sessions, problems = [], []
    query = (
        "SELECT session FROM turns GROUP BY session HAVING max(time) >= ? AND min(time) <= ?"
        " ORDER BY max(time) DESC LIMIT ?"
    )
    for each in projects:
        with current(each) as (db, unread):
            latest = db.execute(query, (*period, limit or -1)).fetchall()
            sessions += [describe(each, db, row[0]) for row in latest]
            problems += unread
    sessions.sort(key=lambda session: -session["ended"])
    return {"sessions": sessions[: limit or None], **remarks(projects, problems)}


def remarks(projects: list[Project], problems: list[str]) -> Remarks:
    return {"reading": bool(projects), "problems": list(dict.fromkeys(problems))}


def describe(project: Project, db: sqlite3.Connection, session: str) -> Session:
    started, ended, count = db.execute(
        "SELECT min(time), max(time), count(*) FROM turns WHERE session = ?", (session,)
    ).fetchone()
    host, branch, path = db.execute(
        "SELECT host, branch, path FROM transcripts WHERE session = ? ORDER BY agent", (session,)
    ).fetchone()
    opening = db.execute(
        "SELECT * FROM turns WHERE session = ? AND role = 'user' ORDER BY id LIMIT 5", (session,)
    )
    goal = summary.summarize(map(indexing.turn_in, opening))["goal"]
    return {
        "session": session,
        "short": _short_id(db, session),
        "host": host,
        "project": project.main_root,
        "branch": branch,
        "goal": tokens.shorten(goal, 40),
        "started": int(started),
        "ended": int(ended),
        "length": count,
        "transcript": path,
    }


def read(
    project: Project, typed_id: str, start: int = 1, limit: int = 0, all_projects: bool = False
) -> Contents:
    """A session's summary, and `limit` of its turns (0: all) from number `start` on."""
    projects = chosen_projects(project, all_projects)
    for each in projects:
        with current(each) as (db, problems):
            if session := resolve(db, typed_id):
                whole, turns = _contents(db, session, start, limit)
                about = describe(each, db, session)
                return {**about, "summary": whole, "turns": turns, **remarks(projects, problems)}
    raise unknown(typed_id) if projects else UserError(switch.OFF)


def position(db: sqlite3.Connection, session: str, row: int) -> int:
    """The number that `read` gives the turn in this row."""
    earlier = (
        "SELECT count(*) FROM turns WHERE session = ?"
        " AND (time, id) <= (SELECT time, id FROM turns WHERE id = ?)"
    )
    return int(db.execute(earlier, (session, row)).fetchone()[0])


def _contents(
    db: sqlite3.Connection, session: str, start: int, limit: int
) -> tuple[Summary, list[ShownTurn]]:
    query = "SELECT * FROM turns WHERE session = ? ORDER BY time, id LIMIT ? OFFSET ?"
    whole = summary.summarize(map(indexing.turn_in, db.execute(query, (session, -1, 0))))
    page = map(indexing.turn_in, db.execute(query, (session, limit or -1, start - 1)))
    return whole, [
        {"turn": number, "role": turn.role, "time": int(turn.time), "text": passages.shown(turn)}
        for number, turn in enumerate(page, start)
    ]


def resolve(db: sqlite3.Connection, typed_id: str) -> str:
    """The session whose id is or starts with `typed_id`; nothing if there is none."""
    return completed(typed_id, _starting(db, typed_id), "sessions")


def completed(typed_id: str, ids: Collection[str], whose: str) -> str:
    """The one of `ids` that is or starts with `typed_id`; nothing if there is none."""
    found = {each for each in ids if typed_id and each.startswith(typed_id)}
    if typed_id in found:
        return typed_id
    if len(found) > 1:
        raise UserError(f"{typed_id} is the start of {len(found)} {whose}' ids. Type more of it.")
    return found.pop() if found else ""


def _short_id(db: sqlite3.Connection, session: str) -> str:
    """Ids that start with the time, as Codex's do, may share their first characters."""
    prefixes = (session[:size] for size in range(_LEAST_ID, len(session), 5))
    return next((prefix for prefix in prefixes if len(_starting(db, prefix)) == 1), session)


def _starting(db: sqlite3.Connection, prefix: str) -> list[str]:
    query = (
        "SELECT DISTINCT session FROM transcripts t WHERE session BETWEEN ? AND ?"
        " AND EXISTS (SELECT 1 FROM turns WHERE session = t.session)"
    )
    return [row[0] for row in db.execute(query, (prefix, prefix + "\U0010ffff"))]


def unknown(typed_id: str) -> UserError:
    return UserError(f"No session has the id {typed_id}. `kg sessions` lists them.")
