"""The current branch's commits and their changes, kept under today's file names.

History is the first-parent line, so a merged branch is one commit. `append` and `rewind` are
exact opposites: a branch switch and a backtest both step back with `rewind`.
"""

import sqlite3
import zlib

from knowledge_graph.core import index
from knowledge_graph.mining import gitlog
from knowledge_graph.runtime import filekinds, git, lookup
from knowledge_graph.runtime.prediction.changesets import ANY_WORD, MAX_SIZE
from knowledge_graph.runtime.project import Project, module_of

_BATCH = 500

SCHEMA = """
CREATE TABLE commits (
    id INTEGER PRIMARY KEY,  -- 1, 2, 3… oldest first; ids are used again after a branch switch
    hash TEXT NOT NULL UNIQUE,
    subject TEXT NOT NULL,
    author TEXT NOT NULL,  -- address in lower case
    time INTEGER NOT NULL,  -- when it was committed; need not increase
    size INTEGER NOT NULL,  -- files changed in the project; commits with none are left out
    focused INTEGER NOT NULL  -- counts as a co-change: not a sweep, not a shallow boundary
);
CREATE INDEX commits_by_author ON commits (author, id) WHERE focused;
CREATE TABLE history_files (
    id INTEGER PRIMARY KEY,  -- survives renames
    path TEXT NOT NULL,  -- today's name, or the last one; unique among those present
    module TEXT NOT NULL,
    stem TEXT NOT NULL,
    present INTEGER NOT NULL  -- exists at HEAD
);
CREATE INDEX history_files_by_path ON history_files (path);
CREATE INDEX history_files_by_module ON history_files (module) WHERE present;
CREATE INDEX history_files_by_stem ON history_files (stem, path) WHERE present;
-- How many present files have each word in their path, and which have it in their name.
CREATE TABLE path_words (word TEXT PRIMARY KEY, files INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE name_words (word TEXT, file_id INTEGER, PRIMARY KEY (word, file_id)) WITHOUT ROWID;
CREATE TABLE changes (
    commit_id INTEGER NOT NULL,
    file_id INTEGER NOT NULL,
    status TEXT NOT NULL,  -- A, M, D or R
    old_path TEXT,  -- the name before a rename
    module TEXT,  -- the file's module today; NULL unless the commit is focused
    PRIMARY KEY (commit_id, file_id)
) WITHOUT ROWID;
CREATE INDEX changes_by_file ON changes (file_id, commit_id, module);
CREATE INDEX changes_by_module ON changes (module, commit_id) WHERE module NOT NULL;
CREATE INDEX changes_by_old_path ON changes (old_path) WHERE old_path NOT NULL;
CREATE VIEW history AS
    SELECT commit_id, hash, subject, author, time, size, focused,
        file_id, path, history_files.module, present, status, old_path
    FROM changes
    JOIN commits ON commits.id = commit_id
    JOIN history_files ON history_files.id = file_id;
CREATE TABLE history_state (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- tip and boundary
"""


def append(db: sqlite3.Connection, commit: gitlog.Commit, is_boundary: bool = False) -> None:
    """Record the commit that follows the last one."""
    size = len(commit.changes)
    focused = size <= MAX_SIZE and not is_boundary
    row = (commit.hash, commit.subject, commit.author, commit.time, size, focused)
    commit_id = db.execute("INSERT INTO commits VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
    # All are looked up before any is moved, as one may take the name that another gives up.
    file_ids = [_file_id(db, change.old_path or change.path) for change in commit.changes]
    for file_id, (status, path, old_path) in zip(file_ids, commit.changes, strict=True):
        _place(db, file_id, path, status != "D")
        db.execute(
            "INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?)",
            (commit_id, file_id, status, old_path, module_of(path) if focused else None),
        )


def rewind(db: sqlite3.Connection, last_id: int) -> None:
    """Forget every commit after `last_id`, and give files the names they had then."""
    undone = db.execute(
        "SELECT file_id, status, old_path FROM changes WHERE commit_id > ? AND status != 'M'"
        " ORDER BY commit_id DESC",
        (last_id,),
    )
    for file_id, status, old_path in undone.fetchall():
        _place(db, file_id, old_path, status != "A")
    db.execute("DELETE FROM changes WHERE commit_id > ?", (last_id,))
    db.execute("DELETE FROM commits WHERE id > ?", (last_id,))


def count(db: sqlite3.Connection) -> int:
    """How many commits are known, which is also the id of the latest."""
    return int(db.execute("SELECT coalesce(max(id), 0) FROM commits").fetchone()[0])


def id_at(db: sqlite3.Connection, fingerprint: str) -> int:
    """The id of what was the latest commit when PART had the fingerprint that starts so.

    0 unless the history has only grown since.
    """
    head, boundary, *_ = f"{fingerprint} ".removeprefix("=").split(" ")
    row = db.execute("SELECT id FROM commits WHERE hash = ?", (head,)).fetchone()
    return int(row[0]) if row and boundary == _state(db, "boundary") else 0


def unread(project: Project, db: sqlite3.Connection) -> int:
    """How many commits an update has yet to read, even while it is under way."""
    has_begun = lookup.has_table(db, "history_state")
    tip = _state(db, "tip") if has_begun else ""
    span = f"{tip}..HEAD" if tip else "HEAD"
    return int(git.ask(project.root, "rev-list", "--count", "--first-parent", span, "--") or 0)


def current_name(db: sqlite3.Connection, path: str) -> str:
    """What the file once called `path` is called today; `path` if it was never renamed."""
    if db.execute("SELECT 1 FROM history_files WHERE path = ? AND present", (path,)).fetchone():
        return path
    renamed = db.execute(
        "SELECT path FROM history WHERE old_path = ? ORDER BY commit_id DESC LIMIT 1", (path,)
    ).fetchone()
    return str(renamed[0]) if renamed else path


def name_in_subtree(db: sqlite3.Connection, path: str) -> str:
    """Where a file lies whose own history was merged in below a folder; else `path`."""
    if db.execute("SELECT 1 FROM history_files WHERE path = ?", (path,)).fetchone():
        return path
    namesakes = "SELECT path FROM history_files WHERE stem = ? AND present"
    rows = db.execute(namesakes, (filekinds.stem(path),))
    found = [row[0] for row in rows if row[0].endswith(f"/{path}")]
    return str(found[0]) if len(found) == 1 else path


def _file_id(db: sqlite3.Connection, path: str) -> int:
    """A file that comes back under its old name carries on its history."""
    known = db.execute(
        "SELECT id FROM history_files WHERE path = ? ORDER BY present DESC, id LIMIT 1", (path,)
    ).fetchone()
    if known:
        return int(known[0])
    row = (path, module_of(path), filekinds.stem(path))
    return db.execute("INSERT INTO history_files VALUES (NULL, ?, ?, ?, 0)", row).lastrowid or 0


def _place(db: sqlite3.Connection, file_id: int, path: str | None, present: bool) -> None:
    """Say where a file is now, if it moved, and whether it exists."""
    query = "SELECT path, present FROM history_files WHERE id = ?"
    old_path, was_present = db.execute(query, (file_id,)).fetchone()
    path = path or old_path
    if (path, present) == (old_path, was_present):
        return
    if was_present:
        _count_words(db, file_id, old_path, -1)
    if present:
        _count_words(db, file_id, path, 1)
    db.execute(
        "UPDATE history_files SET path = ?, module = ?, stem = ?, present = ? WHERE id = ?",
        (path, module_of(path), filekinds.stem(path), present, file_id),
    )
    if path != old_path:
        moved = "UPDATE changes SET module = ? WHERE file_id = ? AND module NOT NULL"
        db.execute(moved, (module_of(path), file_id))


def _count_words(db: sqlite3.Connection, file_id: int, path: str, step: int) -> None:
    db.executemany(
        "INSERT INTO path_words VALUES (?, ?)"
        " ON CONFLICT (word) DO UPDATE SET files = files + excluded.files",
        [(word, step) for word in (ANY_WORD, *filekinds.topics(path))],
    )
    db.executemany(
        "INSERT INTO name_words VALUES (?, ?)"
        if step > 0
        else "DELETE FROM name_words WHERE word = ? AND file_id = ?",
        [(word, file_id) for word in filekinds.name_topics(path)],
    )


def _state(db: sqlite3.Connection, name: str) -> str:
    row = db.execute("SELECT value FROM history_state WHERE name = ?", (name,)).fetchone()
    return str(row[0]) if row else ""


def _set_state(db: sqlite3.Connection, **values: str) -> None:
    db.executemany("INSERT OR REPLACE INTO history_state VALUES (?, ?)", values.items())


def _divergence(project: Project, db: sqlite3.Connection, head: str) -> tuple[int, list[str]]:
    """The id of the last commit that is still on the branch, and the hashes after it in order."""
    tip = _state(db, "tip")
    missing: list[str] = []
    for name in gitlog.first_parents(project.root, head) if head else ():
        if name == tip:
            return count(db), missing[::-1]
        if known := db.execute("SELECT id FROM commits WHERE hash = ?", (name,)).fetchone():
            return known[0], missing[::-1]
        missing.append(name)
    return 0, missing[::-1]


def _forget_after(db: sqlite3.Connection, last_id: int) -> None:
    if not last_id:
        for table in ("changes", "commits", "history_files", "path_words", "name_words"):
            db.execute(f"DELETE FROM {table}")
    rewind(db, last_id)
    _set_state(db, tip="")


def _digest(hashes: list[str]) -> str:
    return str(zlib.crc32(" ".join(hashes).encode()))


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    head = gitlog.head(project)
    return head and f"{head} {_digest(gitlog.boundary(project))}"


def _update(project: Project, db: sqlite3.Connection) -> None:
    boundary = gitlog.boundary(project)
    with index.writing(db):
        # A clone that was deepened has new commits before the oldest that we know.
        if _state(db, "boundary") != _digest(boundary):
            _forget_after(db, 0)
            _set_state(db, boundary=_digest(boundary))
    last_id, missing = _divergence(project, db, gitlog.head(project))
    if last_id < count(db):
        with index.writing(db):
            _forget_after(db, last_id)
    for start in range(0, len(missing), _BATCH):
        hashes = missing[start : start + _BATCH]
        commits = gitlog.read(project.root, hashes)
        with index.writing(db):
            for commit in commits:
                if commit.changes:
                    append(db, commit, commit.hash in boundary)
            _set_state(db, tip=hashes[-1])


PART = index.Part("history", SCHEMA, _fingerprint, _update)
