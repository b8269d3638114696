"""Which files import which, read from the working tree."""

import hashlib
import os
import re
import sqlite3
import stat
from collections.abc import Collection, Iterable
from contextlib import suppress

from knowledge_graph.core import index, memo, tree, tree_changes
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import decode, printable
from knowledge_graph.mining import gitlog
from knowledge_graph.mining.import_syntax import HEAD_BYTES, imports_in, language_of
from knowledge_graph.mining.import_targets import Resolver
from knowledge_graph.runtime import filekinds, localfiles
from knowledge_graph.runtime.project import Project, module_of

_GO_MODULE = "go.mod"
_BATCH = 2000

_SCHEMA = """
CREATE TABLE imports (
    source TEXT,
    target TEXT,  -- a file, or a Go package's folder with a final /
    PRIMARY KEY (source, target)
) WITHOUT ROWID;
CREATE INDEX imports_by_target ON imports (target);
CREATE TABLE import_sources (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,  -- empty if it has to be read again
    names TEXT NOT NULL  -- its imports as written, a line each
);
"""


def links(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """Every (file, what it imports). A target that ends in `/` is a Go package's folder."""
    return [(source, target) for source, target in db.execute("SELECT * FROM imports")]


def rewind(project: Project, db: sqlite3.Connection, commit_id: int) -> None:
    """Put back the imports as they were in a commit. Call it before rewinding history, and undo."""
    later = db.execute("SELECT path, old_path FROM history WHERE commit_id > ?", (commit_id,))
    changed = sorted(filter(_is_source, {path for row in later for path in row if path}))
    if not changed:
        return
    (revision,) = db.execute("SELECT hash FROM commits WHERE id = ?", (commit_id,)).fetchone()
    sources = [row[0] for row in db.execute("SELECT path FROM import_sources")]
    then = {
        path: _names(path, data)
        for path, data in gitlog.contents(project.root, revision, changed, HEAD_BYTES)
    }
    resolver = _resolver(project, set(sources).difference(changed).union(then))
    db.executemany("DELETE FROM imports WHERE source = ?", [(path,) for path in changed])
    _link(db, resolver, then)


def _is_source(path: str) -> bool:
    if not (language_of(path) or path.rpartition("/")[2] == _GO_MODULE):
        return False
    return not (filekinds.is_generated(path) or filekinds.is_vendored(path))


def _head(project: Project, path: str) -> bytes:
    """A link may lead out of the project, and a pipe would never end: neither is read."""
    full = project.path(path)
    with suppress(OSError):
        if stat.S_ISREG(os.lstat(full).st_mode):
            with open(full, "rb") as file:
                return file.read(HEAD_BYTES)
    return b""


def _text(path: str, data: bytes) -> str:
    try:
        return decode(data, path).readable
    except UserError:
        return ""


def _names(path: str, data: bytes) -> list[str]:
    return imports_in(path, _text(path, data))


def _resolver(project: Project, sources: Collection[str]) -> Resolver:
    go_modules = {
        name: module_of(path)
        for path in sources
        if path.endswith(_GO_MODULE)
        for name in re.findall(r'(?m)^module\s+"?([^\s"]+)', _text(path, _head(project, path)))
    }
    return Resolver(sources, go_modules)


def _link(db: sqlite3.Connection, resolver: Resolver, names: dict[str, list[str]]) -> None:
    rows = [(path, target) for path in names for target in resolver.targets(path, names[path])]
    db.executemany("INSERT INTO imports VALUES (?, ?)", rows)


def _sources(paths: Iterable[str]) -> list[str]:
    # SQLite cannot store a name that is not valid Unicode.
    return [path for path in paths if _is_source(path) and printable(path) == path]


def _stamps(project: Project, paths: list[str]) -> dict[str, str]:
    return {path: localfiles.stamp(f"{project.root}/{path}") for path in paths}


@memo.once
def _all_stamps(project: Project) -> dict[str, str]:
    return _stamps(project, _sources(tree.files(project)))


def _mark_affected(db: sqlite3.Connection, come_or_gone: set[str]) -> None:
    """An import can mean something else once a file that it may name has come or gone."""
    words = {word for path in come_or_gone for word in re.findall(r"\w+", _title(path))}
    everything = any(path.endswith(_GO_MODULE) for path in come_or_gone)
    affected = [
        (path,)
        for path, names in db.execute("SELECT path, names FROM import_sources")
        if everything or not words.isdisjoint(re.findall(r"\w+", f"{names} {module_of(path)}"))
    ]
    db.executemany("UPDATE import_sources SET stamp = '' WHERE path = ?", affected)


def _title(path: str) -> str:
    """What an import calls this file: its own name, or its folder's if it stands for that."""
    folder, _, name = path.rpartition("/")
    title = name.partition(".")[0]
    language = language_of(path)
    for_folder = name.endswith(".go") or (language and title in language.folder_files)
    return folder.rpartition("/")[2] if for_folder else title


def _stored(db: sqlite3.Connection) -> dict[str, str]:
    return dict(db.execute("SELECT path, stamp FROM import_sources").fetchall())


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    if moment := tree_changes.moment(project):
        return moment
    return hashlib.sha256(ascii(_all_stamps(project)).encode()).hexdigest()


def _follow_changes(project: Project, db: sqlite3.Connection, before: str) -> bool:
    changed = tree_changes.since(project, before)
    if changed is None:
        return False
    sources = _sources(changed)
    stamps = _stamps(project, tree.among(project, sources))
    if not all(_is_as_stored(project, db, path, path in stamps) for path in sources):
        others = {path: stamp for path, stamp in _stored(db).items() if path not in changed}
        _store(project, db, others | stamps)
    return True


def _is_as_stored(project: Project, db: sqlite3.Connection, path: str, exists: bool) -> bool:
    """Most edits leave a file's imports alone, and then no other file need be looked at."""
    row = db.execute("SELECT names FROM import_sources WHERE path = ?", (path,)).fetchone()
    if not (row and exists):
        return not (row or exists)
    return bool(row[0] == "\n".join(_names(path, _head(project, path))))


def _update(project: Project, db: sqlite3.Connection) -> None:
    _store(project, db, _all_stamps(project))


def _store(project: Project, db: sqlite3.Connection, stamps: dict[str, str]) -> None:
    known = _stored(db).keys()
    if come_or_gone := stamps.keys() ^ known:
        gone = [(path,) for path in known - stamps.keys()]
        with index.writing(db):
            db.executemany("DELETE FROM import_sources WHERE path = ?", gone)
            db.executemany("DELETE FROM imports WHERE source = ?", gone)
            _mark_affected(db, come_or_gone)
    changed = sorted(path for path, _ in stamps.items() - _stored(db).items())
    resolver = _resolver(project, stamps)
    for start in range(0, len(changed), _BATCH):
        names = {path: _names(path, _head(project, path)) for path in changed[start:][:_BATCH]}
        rows = [(path, stamps[path], "\n".join(found)) for path, found in names.items()]
        with index.writing(db):
            db.executemany("INSERT OR REPLACE INTO import_sources VALUES (?, ?, ?)", rows)
            db.executemany("DELETE FROM imports WHERE source = ?", [(path,) for path in names])
            _link(db, resolver, names)


PART = index.Part("imports", _SCHEMA, _fingerprint, _update, shortcut=_follow_changes)
