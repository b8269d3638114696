"""Commits as documents: a message, and the words of each file's diff.

They are kept by hash in one store for all branches and worktrees. It holds masked terms and no
text: a hit's message comes from git.
"""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import lru_cache, partial
from pathlib import Path

from knowledge_graph.core import index, tree
from knowledge_graph.documents import store
from knowledge_graph.mining import ancestry, patches
from knowledge_graph.mining.patches import FileDiff, Patch
from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking
from knowledge_graph.search import repository_text

KIND = "commit"

_FILE = "commits.sqlite"
_MAX_FILES = 8
# Characters of changed lines. A large change explains few of its lines, so little is lost.
_PER_COMMIT, _PER_FILE, _PER_TEST = 4000, 2000, 500
_MAX_MESSAGE = 4000
_LACKS_DIFF = "lacks diff"
_SCHEMA = f"""
-- Masking, version {masking.VERSION}.
-- Commits, version 4: count up when their documents change.
CREATE TABLE identity AS SELECT hex(randomblob(8)) AS name;
CREATE TABLE passed_over (hash TEXT PRIMARY KEY) WITHOUT ROWID;
"""

# A changed line, the function that git names after a hunk's numbers, or one defined nearby.
_DEFINING = r"(?:(?:pub|async|export) )*(?:def|class|fn|impl|func|function)\b"
_CHANGED = re.compile(rf"\n(?:[-+]|@@ [^@]*@@| ++(?={_DEFINING}))(.{{2,300}})")
_TRAILER = re.compile(
    r"^[ \t]*(?:[\w-]+-(?:by|id|to): .*|(?:closes|fixes|refs?|bug|cc):? \S+[ \t]*"
    r"|this reverts commit \w+\.?|\(cherry picked from.*|git-svn-id.*|pr-url: \S+)$",
    re.IGNORECASE | re.MULTILINE,
)
_MERGING = re.compile(r"Merge (?:pull request|branch|remote|tag|commit|[0-9a-f]{7,}|#\d)")
_CONFLICTS = re.compile(r"^#? ?Conflicts:.*", re.MULTILINE | re.DOTALL)


def opened(project: Project) -> AbstractContextManager[sqlite3.Connection]:
    return store.private(Path(project.make_data_folder(), _FILE), _SCHEMA)


def reader(project: Project, db: sqlite3.Connection) -> patches.Reader:
    """Named after the store, so that one which was deleted is filled again."""
    (name,) = db.execute("SELECT name FROM identity").fetchone()
    return patches.Reader(f"search {name}", partial(_knows, db), partial(_learn, project, db))


def wording(patch: Patch) -> tuple[str, str]:
    """A commit's title and explanation, less what git and its tools add to a message."""
    title, body = patch.subject, _TRAILER.sub("", patch.body).strip()
    if patch.is_merge and _MERGING.match(title):
        title, _, body = _CONFLICTS.sub("", body).partition("\n")
    return title, body.strip()


def _forget_destroyed(project: Project, db: sqlite3.Connection) -> None:
    """History may have been rewritten to be rid of something, which must not stay here."""
    with opened(project) as commits:
        aside = [name for name in store.stamps(commits, KIND) if not ancestry.holds(db, name)]
        kept = {patch.hash for patch in patches.messages(project.root, aside)}
        with index.writing(commits):
            for name in set(aside) - kept:
                store.remove(commits, KIND, name)


def _knows(db: sqlite3.Connection, commit: str) -> bool:
    """One that lacked its diff is read again when the clone is deepened."""
    known = db.execute(
        "SELECT 1 FROM documents WHERE kind = ?1 AND key = ?2 AND stamp = ''"
        " UNION ALL SELECT 1 FROM passed_over WHERE hash = ?2",
        (KIND, commit),
    )
    return bool(known.fetchone())


def _learn(project: Project, db: sqlite3.Connection, batch: list[Patch]) -> None:
    excluded = tree.excluder(project)
    documents = {patch.hash: _document(patch, excluded) for patch in batch}
    with index.writing(db):
        for name in documents:
            store.remove(db, KIND, name)
        store.add(db, filter(None, documents.values()))
        empty = [name for name, document in documents.items() if not document]
        db.executemany("INSERT OR IGNORE INTO passed_over VALUES (?)", zip(empty))


def _document(patch: Patch, excluded: Callable[[str], bool]) -> store.Document | None:
    """None for a commit outside the project, and for a merge that says nothing."""
    title, body = wording(patch)
    if not (title if patch.is_merge else patch.files or patch.lacks_diff):
        return None
    title, _, body = masking.mask(f"{title}\n{body}")[:_MAX_MESSAGE].partition("\n")
    telling = [file for file in patch.files if _is_telling(file.path) and not excluded(file.path)]
    changes = _changes(sorted(telling, key=_standing)[:_MAX_FILES])
    return store.Document(
        KIND,
        patch.hash,
        [store.Passage("", context=f"{title}\n{body}"), *changes],
        names=[title],
        time=patch.time,
        stamp=_LACKS_DIFF if patch.lacks_diff else "",
        data={
            "words": len(body.split()),
            "size": patch.size,
            "shipped": any(_is_shipped(file.path) for file in patch.files),
            "tested": any(_is_test(file.path) for file in patch.files),
        },
    )


_is_test = lru_cache(maxsize=10_000)(filekinds.is_test)
_is_shipped = lru_cache(maxsize=10_000)(filekinds.is_shipped)


@lru_cache(maxsize=10_000)
def _is_telling(path: str) -> bool:
    if repository_text.holds_entries(path):
        return False
    return filekinds.is_changelog(path) or not filekinds.is_noise(path)


def _standing(file: FileDiff) -> tuple[bool, int]:
    return _is_test(file.path), -len(file.text)


def _changes(files: list[FileDiff]) -> Iterator[store.Passage]:
    """A passage for each file: its path, the functions that changed, and their changed lines."""
    for file in files:
        limit = min(_PER_TEST if _is_test(file.path) else _PER_FILE, _PER_COMMIT // len(files))
        lines = dict.fromkeys(map(str.strip, _CHANGED.findall(f"\n{file.text[: 6 * limit]}")))
        changed = "\n".join(lines)
        # Whole lines only, as half a secret may not be known for one.
        end = changed.find("\n", limit)
        yield store.Passage(
            "", context=f"{file.path} {masking.mask(changed[:end] if end > 0 else changed)}"
        )


PRUNING = index.Part(
    "destroyed commits", "", lambda _, db: ancestry.listing(db), _forget_destroyed, (ancestry.PART,)
)
