"""OpenCode: one SQLite file for all projects. Its credentials are never queried."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from knowledge_graph.runtime import lookup
from knowledge_graph.runtime.fields import (
    first_text,
    mapping,
    mappings,
    object_in,
    seconds,
    text,
    text_in,
)
from knowledge_graph.runtime.transcripts.rows import Row
from knowledge_graph.runtime.transcripts.turns import Origin, Turn, spoken, tool_call, with_outcome

HOST = "opencode"

# Each generation's table of sessions, and of what they hold. An upgrade copies from 1.x to 2.x.
_TABLES = (("session", "part"), ("session_v2", "session_message"))


def sessions(path: str, is_ours: Callable[[str], bool]) -> list[tuple[Origin, str, float]]:
    """Each session begun in a folder of ours, with a stamp and its time. Raises OSError."""
    found = {}
    with _opened(path) as db:
        for heads, contents in (pair for pair in _TABLES if lookup.has_table(db, pair[0])):
            rows = db.execute(f"SELECT id, parent_id, directory FROM {heads}").fetchall()
            parents = {row[0]: row[1] for row in rows}
            changes = f"SELECT count(*), max(time_updated) FROM {contents} WHERE session_id = ?"
            for session, parent, folder in (row for row in rows if is_ours(text(row[2]))):
                count, latest = db.execute(changes, (session,)).fetchone()
                origin = Origin(HOST, _top(session, parents), folder, session if parent else "")
                if count:
                    found[session] = origin, f"{count}:{latest}", seconds(latest)
    return list(found.values())


def origin_of(path: str, session: str) -> Origin | None:
    """That of one session, or None if the database lacks it. Raises OSError."""
    with _opened(path) as db:
        for heads in (pair[0] for pair in _TABLES if lookup.has_table(db, pair[0])):
            query = f"SELECT parent_id, directory FROM {heads} WHERE id = ?"
            for parent, folder in db.execute(query, (session,)):
                return Origin(HOST, parent or session, text(folder), session if parent else "")
    return None


def turns(path: str, origin: Origin) -> Iterator[Turn]:
    session = origin.agent or origin.session
    with _opened(path) as db:
        query = "SELECT 1 FROM session_message WHERE session_id = ?"
        in_second = lookup.has_table(db, "session_v2") and db.execute(query, (session,)).fetchone()
        for role, part, time in (_second_parts if in_second else _first_parts)(db, session):
            if part.get("type") == "tool":
                yield _call(part, seconds(time), origin.folder)
            elif part.get("type") == "text" and not part.get("synthetic"):
                words = text(part.get("text"))
                if role == "user":
                    yield from spoken("user", _unquoted(words), seconds(time))
                else:
                    yield from spoken("assistant", words, seconds(time))


def _unquoted(prompt: str) -> str:
    """`opencode run` puts quotes around its argument, which would pass for another's words."""
    inner = prompt[1:-1]
    is_wrapped = prompt[:1] == prompt[-1:] == '"' and '"' not in inner.replace('\\"', "")
    return inner.replace('\\"', '"') if is_wrapped else prompt


def _first_parts(db: sqlite3.Connection, session: str) -> Iterator[tuple[str, Row, int]]:
    messages = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    parts = "SELECT data, time_created FROM part WHERE message_id = ? ORDER BY id"
    for message_id, data in db.execute(messages, (session,)):
        message = object_in(data)
        if message.get("summary") is not True:  # True marks a compaction's summary.
            for part, time in db.execute(parts, (message_id,)):
                yield text(message.get("role")), object_in(part), time


def _second_parts(db: sqlite3.Connection, session: str) -> Iterator[tuple[str, Row, int]]:
    query = "SELECT type, data, time_created FROM session_message WHERE session_id = ? ORDER BY seq"
    for role, data, time in db.execute(query, (session,)):
        message = object_in(data)
        if role == "user":
            yield role, {"type": "text", "text": message.get("text")}, time
        elif role == "assistant":
            yield from ((role, part, time) for part in mappings(message.get("content")))


def _call(part: Row, time: float, folder: str) -> Turn:
    state = mapping(part.get("state"))
    call = tool_call(first_text(part, "tool", "name"), state.get("input"), time, folder)
    if state.get("status") == "error":
        error = text(state.get("error")) or text(mapping(state.get("error")).get("message"))
        return with_outcome(call, True, error)
    if state.get("status") == "completed":
        output = text(state.get("output")) or text_in(state.get("content"))
        return with_outcome(call, bool(mapping(state.get("metadata")).get("exit")), output)
    return call


def _top(session: str, parents: dict[str, str | None]) -> str:
    for _ in parents:  # Bounded, in case the parents form a ring.
        if not (parent := parents.get(session)):
            break
        session = parent
    return session


@contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
    """Its faults become OSError, so that they are not taken for damage to our own index."""
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True)) as db:
            yield db
    except sqlite3.Error as error:
        raise OSError(str(error)) from error
