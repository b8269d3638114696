"""Mining fix and revert commits into the fingerprints that `runtime.guard.undone` looks up."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from knowledge_graph.core import index
from knowledge_graph.core.files import printable
from knowledge_graph.guard import diffs
from knowledge_graph.mining import ancestry, gitlog, history, patches, subjects
from knowledge_graph.runtime import git
from knowledge_graph.runtime.guard import arguments, fingerprints, hunks, undone, worktree
from knowledge_graph.runtime.guard.hunks import Hunk
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking

MAX_COMMITS = 20_000
# In a larger commit, most lines are not the fix.
MAX_FIX_LINES = 200
# In a larger one, no single argument is.
_MAX_ARGUMENT_FIX_LINES = 12
_MAX_FIX_DIFF = 60_000  # characters, tests and all
_SUBJECT_TOKENS = 28
_BATCH_LINES = 50_000

SCHEMA = """
CREATE TABLE fixes (
    hash TEXT PRIMARY KEY,
    subject TEXT NOT NULL,
    time INTEGER NOT NULL,
    size INTEGER NOT NULL  -- meaningful lines removed and added
);
-- Those of other branches wait here, with their hunks kept, until they are checked out again.
CREATE TABLE fixes_aside (hash TEXT PRIMARY KEY, subject TEXT, time INTEGER, size INTEGER);
CREATE TABLE fixes_examined (hash TEXT PRIMARY KEY) WITHOUT ROWID;  -- fixes or not
CREATE TABLE fix_hunks (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL,
    path TEXT NOT NULL,  -- today's name
    removed TEXT NOT NULL,  -- these three are fingerprints with spaces between
    added TEXT NOT NULL,
    around TEXT NOT NULL,
    first_path TEXT NOT NULL  -- its name in the fix
);
CREATE INDEX fix_hunks_by_path ON fix_hunks (first_path, path);
CREATE TABLE fix_lines (mark INTEGER, hunk INTEGER, PRIMARY KEY (mark, hunk)) WITHOUT ROWID;
-- `beside` is the fingerprints of the words around the argument.
CREATE TABLE fix_arguments (
    mark INTEGER, hunk INTEGER, beside TEXT NOT NULL, PRIMARY KEY (mark, hunk)
) WITHOUT ROWID;
CREATE TABLE line_uses (mark INTEGER PRIMARY KEY, uses INTEGER NOT NULL);
-- What was counted: the commit `start`, and so many `files` of its difference to `goal`.
CREATE TABLE line_uses_progress (start TEXT, goal TEXT, files INTEGER);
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


def is_remembered(subject: str, body: str, paths: Sequence[str], changed: list[Hunk]) -> bool:
    """A fix, or what its subject calls one in a file that is not shipped, such as a CI job."""
    return subjects.is_fix(subject, body, paths, changed) or subjects.is_fix(subject)


def record(db: sqlite3.Connection, fix: Commit, changed: list[Hunk]) -> None:
    """Store a fix. One with nothing to remember gets its row too, so that it is read only once."""
    code = code_of(changed)
    code = code if hunks.size(code) <= MAX_FIX_LINES else []
    balance = fingerprints.net_changes(code)
    is_small = hunks.size(code) <= _MAX_ARGUMENT_FIX_LINES
    marks = {mark for hunk in code for mark in _record_hunk(db, fix, hunk, balance, is_small)}
    subject = masking.shorten(fix.subject, _SUBJECT_TOKENS)
    db.execute("INSERT INTO fixes VALUES (?, ?, ?, ?)", (fix.hash, subject, fix.time, len(marks)))


def _record_hunk(
    db: sqlite3.Connection, fix: Commit, hunk: Hunk, balance: dict[int, int], is_small: bool
) -> list[int]:
    removed, added = fingerprints.changed_lines(hunk, balance)
    lines = (removed | added).items()
    marks = [mark for mark, line in lines if fingerprints.is_meaningful(line, hunk.path)]
    words = list(arguments.added_by(hunk)) if is_small and added else []
    if marks or words:
        sides = (removed, added, fingerprints.of_all(hunk.around, hunk.path))
        row = (fix.hash, printable(hunk.path), *(" ".join(map(str, side)) for side in sides))
        insert = "INSERT INTO fix_hunks VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?2)"
        hunk_id = db.execute(insert, row).lastrowid
        db.executemany("INSERT INTO fix_lines VALUES (?, ?)", [(mark, hunk_id) for mark in marks])
        rows = [(mark, hunk_id, " ".join(map(str, beside))) for mark, beside in words]
        db.executemany("INSERT OR IGNORE INTO fix_arguments VALUES (?, ?, ?)", rows)
    return marks


def add_uses(db: sqlite3.Connection, balance: Mapping[int, int]) -> None:
    db.executemany(
        "INSERT INTO line_uses VALUES (?1, ?2) ON CONFLICT (mark) DO UPDATE SET uses = uses + ?2",
        sorted(item for item in balance.items() if item[1]),
    )
    lowered = [(mark,) for mark, change in balance.items() if change < 0]
    db.executemany("DELETE FROM line_uses WHERE mark = ? AND uses <= 0", lowered)


def count_uses(folder: str, db: sqlite3.Connection, head: str) -> None:
    """Count how often each line occurs at `head`, from the difference to the last count."""
    row = db.execute("SELECT start, goal, files FROM line_uses_progress").fetchone()
    if not (row and all(git.ask(folder, "cat-file", "-t", name) for name in set(row[:2]))):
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


def _was_examined(db: sqlite3.Connection, commit: str) -> bool:
    return bool(db.execute("SELECT 1 FROM fixes_examined WHERE hash = ?", (commit,)).fetchone())


def _examine(db: sqlite3.Connection, batch: list[patches.Patch]) -> None:
    with index.writing(db):
        for patch in batch:
            if patch.lacks_diff:
                continue  # The clone may have it one day.
            db.execute("INSERT INTO fixes_examined VALUES (?)", (patch.hash,))
            paths = [file.path for file in patch.files]
            if patch.size > _MAX_FIX_DIFF or not any(map(fingerprints.is_code, paths)):
                continue
            changed = patch.hunks()
            if is_remembered(patch.subject, patch.body, paths, changed):
                record(db, Commit(patch.hash, patch.subject, patch.time), changed)


def _follow_branch(db: sqlite3.Connection) -> None:
    """Leave in `fixes` just those that HEAD descends from."""
    moves = (("fixes", "fixes_aside", "NOT IN"), ("fixes_aside", "fixes", "IN"))
    with index.writing(db):
        for source, target, test in moves:
            moved = f"FROM {source} WHERE hash {test} (SELECT hash FROM ancestors)"
            db.execute(f"INSERT INTO {target} SELECT * {moved}")
            db.execute(f"DELETE {moved}")


def _follow_renames(db: sqlite3.Connection, after: int) -> None:
    """Give today's names to the hunks past the id `after`."""
    query = "SELECT first_path, path FROM fix_hunks WHERE id > ?"
    rows = set(map(tuple, db.execute(query, (after,))))
    moved = [(name, first) for first, path in rows if (name := _today(db, first)) != path]
    with index.writing(db):
        db.executemany("UPDATE fix_hunks SET path = ? WHERE first_path = ?", moved)


def _today(db: sqlite3.Connection, path: str) -> str:
    name = history.current_name(db, path)
    return history.name_in_subtree(db, path) if name == path else name


def update(
    project: Project, db: sqlite3.Connection, *others: patches.Reader, grown_from: int = 0
) -> None:
    """`others` learn from the same pass over the commits.

    `grown_from` is the id of the latest commit at the last update, if none was taken back since.
    """
    (known,) = db.execute("SELECT coalesce(max(id), 0) FROM fix_hunks").fetchone()
    ours = patches.Reader("fixes", partial(_was_examined, db), partial(_examine, db), MAX_COMMITS)
    patches.feed(project, db, [*others, ours])
    if not grown_from or db.execute("SELECT 1 FROM fixes_aside").fetchone():
        _follow_branch(db)
    moves = "SELECT 1 FROM changes WHERE commit_id > ? AND status != 'M'"
    keeps_names = grown_from and not db.execute(moves, (grown_from,)).fetchone()
    _follow_renames(db, known if keeps_names else 0)
    if head := gitlog.head(project):
        count_uses(project.root, db, head)


PART = index.derived(undone.PART_NAME, SCHEMA, update, history.PART, ancestry.PART)
