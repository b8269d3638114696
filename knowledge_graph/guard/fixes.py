"""Mining fix and revert commits into the fingerprints that `runtime.guard.undone` looks up."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from knowledge_graph.core import index
from knowledge_graph.core.files import printable
from knowledge_graph.guard import diffs
from knowledge_graph.mining import gitlog, history, subjects
from knowledge_graph.runtime import git
from knowledge_graph.runtime.guard import fingerprints, hunks, undone, worktree
from knowledge_graph.runtime.guard.hunks import Hunk
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking

MAX_COMMITS = 20_000
# In a larger commit, most lines are not the fix.
MAX_FIX_LINES = 200
_SUBJECT_TOKENS = 28
_BATCH_LINES = 50_000

SCHEMA = """
CREATE TABLE fixes (
    hash TEXT PRIMARY KEY,
    subject TEXT NOT NULL,
    time INTEGER NOT NULL,
    size INTEGER NOT NULL  -- meaningful lines removed and added
);
CREATE TABLE fix_hunks (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL,
    path TEXT NOT NULL,  -- today's name
    removed TEXT NOT NULL,  -- these three are fingerprints with spaces between
    added TEXT NOT NULL,
    around TEXT NOT NULL
);
CREATE TABLE fix_lines (mark INTEGER, hunk INTEGER, PRIMARY KEY (mark, hunk)) WITHOUT ROWID;
CREATE TABLE line_uses (mark INTEGER PRIMARY KEY, uses INTEGER NOT NULL);
-- What was counted: the commit `start`, and so many `files` of its difference to `goal`.
CREATE TABLE line_uses_progress (start TEXT, goal TEXT, files INTEGER);
CREATE TABLE fixes_tip (hash TEXT, boundary TEXT);  -- how far all was read; no row while reading
"""


class Commit(NamedTuple):
    hash: str
    subject: str
    time: int


def recent_commits(folder: str, limit: int, *paths: str, after: str = "") -> list[Commit]:
    """The latest commits that are not merges, those of merged branches too, newest first."""
    if not git.head(folder):
        return []
    options = ("--no-merges", "--date-order", f"-n{limit}", "--format=%H %ct %s", "--no-notes")
    lines = git.stream(folder, "log", *options, f"{after}..HEAD" if after else "HEAD", "--", *paths)
    fields = (line.split(" ", 2) for line in lines)
    return [Commit(name, printable(subject), int(time or 0)) for name, time, subject in fields]


def code_of(changed: Iterable[Hunk]) -> list[Hunk]:
    return [hunk for hunk in changed if fingerprints.is_code(hunk.path)]


def record(db: sqlite3.Connection, fix: Commit, changed: list[Hunk]) -> None:
    """Store a fix. One with nothing to remember gets its row too, so that it is read only once."""
    code = code_of(changed)
    code = code if hunks.size(code) <= MAX_FIX_LINES else []
    balance = fingerprints.net_changes(code)
    marks = {mark for hunk in code for mark in _record_hunk(db, fix, hunk, balance)}
    subject = masking.shorten(fix.subject, _SUBJECT_TOKENS)
    db.execute("INSERT INTO fixes VALUES (?, ?, ?, ?)", (fix.hash, subject, fix.time, len(marks)))


def _record_hunk(
    db: sqlite3.Connection, fix: Commit, hunk: Hunk, balance: dict[int, int]
) -> list[int]:
    removed, added = fingerprints.changed_lines(hunk, balance)
    marks = [mark for mark, line in (removed | added).items() if fingerprints.is_meaningful(line)]
    if marks:
        sides = (removed, added, fingerprints.of_all(hunk.around))
        row = (fix.hash, printable(hunk.path), *(" ".join(map(str, side)) for side in sides))
        hunk_id = db.execute("INSERT INTO fix_hunks VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        db.executemany("INSERT INTO fix_lines VALUES (?, ?)", [(mark, hunk_id) for mark in marks])
    return marks


def add_uses(db: sqlite3.Connection, balance: Mapping[int, int]) -> None:
    db.executemany(
        "INSERT INTO line_uses VALUES (?1, ?2) ON CONFLICT DO UPDATE SET uses = uses + ?2",
        sorted(item for item in balance.items() if item[1]),
    )
    lowered = [(mark,) for mark, change in balance.items() if change < 0]
    db.executemany("DELETE FROM line_uses WHERE mark = ? AND uses <= 0", lowered)


def count_uses(folder: str, db: sqlite3.Connection, head: str) -> None:
    """Count how often each line occurs at `head`, from the difference to the last count."""
    row = db.execute("SELECT start, goal, files FROM line_uses_progress").fetchone()
    if not (row and all(git.ask(folder, "cat-file", "-t", name) for name in row[:2])):
        with index.writing(db):
            db.execute("DELETE FROM line_uses_progress")
            db.execute("DELETE FROM line_uses")
        row = (worktree.empty_tree(folder), head, 0)
    start, goal, files = row
    if start != goal:
        _count_between(folder, db, start, goal, files)
    if goal != head:
        _count_between(folder, db, goal, head, 0)


def _count_between(folder: str, db: sqlite3.Connection, start: str, goal: str, done: int) -> None:
    """Leave out the first `done` files, which a refresh that was cut off has counted."""
    command = hunks.git_arguments("diff", "--no-renames", start, goal)
    files = hunks.from_diff(git.stream(folder, *command, "--", *diffs.CODE_PATHS))
    balance: Counter[int] = Counter()

    def save(*progress: object) -> None:
        with index.writing(db):
            add_uses(db, balance)
            db.execute("DELETE FROM line_uses_progress")
            db.execute("INSERT INTO line_uses_progress VALUES (?, ?, ?)", progress)
        balance.clear()

    # A partial clone may lack contents; what it holds is count enough.
    with suppress(git.GitError):
        for number, file in islice(enumerate(files, 1), done, None):
            balance.update(fingerprints.net_changes(code_of(file)))
            if len(balance) > _BATCH_LINES:
                save(start, goal, number)
    save(goal, goal, 0)


def _forget(db: sqlite3.Connection, hashes: set[str]) -> None:
    with index.writing(db):
        db.executemany("DELETE FROM fixes WHERE hash = ?", [(name,) for name in hashes])
        db.execute("DELETE FROM fix_hunks WHERE hash NOT IN (SELECT hash FROM fixes)")
        db.execute("DELETE FROM fix_lines WHERE hunk NOT IN (SELECT id FROM fix_hunks)")


def _follow_renames(db: sqlite3.Connection) -> None:
    paths = [path for (path,) in db.execute("SELECT DISTINCT path FROM fix_hunks")]
    names = {path: name for path in paths if (name := history.current_name(db, path)) != path}
    rows = db.execute("SELECT id, path FROM fix_hunks").fetchall() if names else []
    with index.writing(db):
        moved = [(names[path], hunk) for hunk, path in rows if path in names]
        db.executemany("UPDATE fix_hunks SET path = ? WHERE id = ?", moved)


def _read_already(folder: str, db: sqlite3.Connection, boundary: str) -> str:
    """The commit at which the last reading ended, if the branch has only grown since."""
    row = db.execute("SELECT hash FROM fixes_tip WHERE boundary = ?", (boundary,)).fetchone()
    return row[0] if row and git.ask(folder, "merge-base", row[0], "HEAD") == row[0] else ""


def _update(project: Project, db: sqlite3.Connection) -> None:
    head = git.head(project.root)
    boundary = " ".join(gitlog.shallow_boundary(project.root))
    tip = _read_already(project.root, db, boundary)
    db.execute("DELETE FROM fixes_tip")
    commits = recent_commits(project.root, MAX_COMMITS, after=tip)
    wanted = [commit for commit in commits if subjects.is_fix(commit.subject)]
    known = {name for (name,) in db.execute("SELECT hash FROM fixes")}
    if not tip and (gone := known - {fix.hash for fix in wanted}):
        _forget(db, gone)
    if head:
        count_uses(project.root, db, head)
    new = [fix for fix in wanted if fix.hash not in known]
    for start in range(0, len(new), diffs.BATCH):
        batch = new[start : start + diffs.BATCH]
        changed = dict(diffs.of_commits(project.root, [c.hash for c in batch], diffs.CODE_PATHS))
        with index.writing(db):
            for fix in batch:
                record(db, fix, changed[fix.hash] or [])
    _follow_renames(db)
    if head == git.head(project.root):  # Or else these may have been another branch's commits.
        db.execute("INSERT INTO fixes_tip VALUES (?, ?)", (head, boundary))


PART = index.derived(undone.PART_NAME, SCHEMA, _update, history.PART)
