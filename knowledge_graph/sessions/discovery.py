"""Finding this project's transcripts among those of all the user's projects."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from itertools import islice

from knowledge_graph.core import config, index
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.transcripts import consent, cursor, locations, opencode, reading
from knowledge_graph.runtime.transcripts.rows import Rows
from knowledge_graph.runtime.transcripts.turns import Origin, Turn
from knowledge_graph.sessions.ownership import Ownership

SCHEMA = """
-- Whose each file is, so that one which has not changed need not be opened.
CREATE TABLE origins (path BLOB PRIMARY KEY, stamp TEXT, origin TEXT);
"""

_CURSOR_FOLDER = "agent-transcripts"


@dataclass(frozen=True)
class Source:
    """One agent's transcript: a file, or a session in OpenCode's database."""

    origin: Origin
    path: str
    stamp: str  # changes when the transcript does
    time: float  # of the last change
    size: int = 0

    @property
    def key(self) -> str:
        """The same for every copy of the transcript."""
        return f"{self.origin.session}/{self.origin.agent}"

    @property
    def is_file(self) -> bool:
        return self.origin.host != opencode.HOST

    def turns(self, rows: Rows | None = None) -> Iterator[Turn]:
        """All its turns; of a file, only those in `rows` if that is given."""
        if self.is_file:
            return reading.turns_of(self.origin, rows or Rows(self.path))
        return reading.completed(self.origin, opencode.turns(self.path, self.origin))


@dataclass
class Found:
    sources: dict[str, Source] = field(default_factory=dict)  # by key
    problems: dict[str, str] = field(default_factory=dict)  # by path
    roots: list[str] = field(default_factory=list)  # the project's checkouts, past ones too
    oldest: float = 0  # what was last active before this time is not to be kept

    def add(self, source: Source) -> None:
        """Of two copies of a transcript, the fuller one counts."""
        other = self.sources.get(source.key)
        if not other or source.size > other.size:
            self.sources[source.key] = source

    def report(self, path: str, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):  # Hosts delete old transcripts at any time.
            self.problems[path] = f"cannot be read ({error.strerror or error})"


def discover(project: Project, db: sqlite3.Connection) -> Found:
    """The transcripts of sessions begun in the project, less the forgotten and the expired."""
    ownership, origins = Ownership(project), _Origins(db)
    days = config.of_user_file()["keep_sessions_days"]  # It erases, so no repository may set it.
    found = Found(roots=ownership.roots, oldest=time.time() - days * 86_400 if days else 0)
    forgotten = consent.forgotten(project)
    extra = _extra_folders(found)
    for path in dict.fromkeys(_candidates(ownership, extra)):
        try:
            read = _in_file if path.endswith(".jsonl") else _in_database
            for source in read(path, ownership, origins):
                if source.origin.session not in forgotten and source.time >= found.oldest:
                    found.add(source)
        except OSError as error:
            found.report(path, error)
    origins.save()
    return found


def _extra_folders(found: Found) -> list[str]:
    folders = [os.path.expanduser(name) for name in config.of_user()["transcript_folders"]]
    for folder in folders:
        if not (os.path.isabs(folder) and os.path.isdir(folder)):
            found.problems[folder] = "is in transcript_folders, but is not a folder's full path"
    return [folder for folder in folders if folder not in found.problems]


def _candidates(ownership: Ownership, extra: list[str]) -> Iterator[str]:
    for folder in [*locations.folders(ownership.may_hold, ownership.holds), *extra]:
        for parent, _, names in os.walk(str(folder)):
            for name in sorted(names):
                if name.endswith(".jsonl") or fnmatch(name, locations.OPENCODE_FILES):
                    yield os.path.join(parent, name)
    yield from map(str, locations.files(ownership.may_hold))


class _Origins:
    """The origin of each file, read once for each version of it."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._stored = {row[0]: (row[1], row[2]) for row in db.execute("SELECT * FROM origins")}
        self._seen: dict[bytes, tuple[str, str]] = {}

    def of(self, path: str, stamp: str) -> Origin | None:
        key = os.fsencode(path)
        known = self._stored.get(key)
        if not known or known[0] != stamp:
            known = stamp, json.dumps(_read_origin(path))
        self._seen[key] = known
        fields = json.loads(known[1])
        return Origin(*fields) if fields else None

    def save(self) -> None:
        changed = [(key, *row) for key, row in self._seen.items() if self._stored.get(key) != row]
        gone = [(key,) for key in self._stored.keys() - self._seen.keys()]
        if changed or gone:
            with index.writing(self._db):
                self._db.executemany("REPLACE INTO origins VALUES (?, ?, ?)", changed)
                self._db.executemany("DELETE FROM origins WHERE path = ?", gone)


def _read_origin(path: str) -> Origin | None:
    if origin := reading.origin_of(path):
        return origin
    rows = Rows(path)
    # A session that has only just begun has nothing but typed bookkeeping rows.
    if not all("type" in row for _, row in islice(rows, 20)) or rows.unreadable:
        raise OSError("not a transcript of a known host in UTF-8, with LF or CRLF")
    return None


def _in_file(path: str, ownership: Ownership, origins: _Origins) -> list[Source]:
    status = os.stat(path)
    stamp = f"{status.st_mtime_ns}:{status.st_size}:{status.st_ino}"
    origin = origins.of(path, stamp) if status.st_size else None
    if origin and origin.host == cursor.HOST:
        above, marker, _ = path.rpartition(f"{os.sep}{_CURSOR_FOLDER}{os.sep}")
        folder = ownership.folder_named(os.path.basename(above)) if marker else ""
        origin = origin._replace(folder=folder)
    if origin and ownership.holds(origin.folder):
        return [Source(origin, path, stamp, status.st_mtime, status.st_size)]
    return []


def _in_database(path: str, ownership: Ownership, _: _Origins) -> list[Source]:
    found = opencode.sessions(path, ownership.holds)
    return [Source(origin, path, stamp, last) for origin, stamp, last in found]
