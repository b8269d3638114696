"""Replaying the repository's own history: predict each commit from those before it."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from knowledge_graph.mining import history, imports
from knowledge_graph.runtime.prediction import predict
from knowledge_graph.runtime.prediction.changesets import FILES, LEVELS, MODULES, Past
from knowledge_graph.runtime.project import Project, module_of

PARTS = (history.PART, imports.PART)
NOBODY = "\0"  # an author with no commits
# Before this, there is nothing to predict from.
WARM_UP = 20
_POPULAR_AMONG = 300  # commits
# Others wait to write to the index while a batch is replayed.
_BATCH = 100
_CHANGES = "SELECT * FROM history WHERE commit_id = ?"

Guess = tuple[float, bool]  # log-odds, and whether it was right


class Trial(NamedTuple):
    """How prediction fared at one level, given one file of one commit."""

    commit_id: int
    level: str
    known: bool  # whether the author's earlier commits were used
    as_author: bool  # whether this is what the commit's author would have been told
    has_answer: bool  # if not, the right thing was to say nothing
    guesses: list[Guess]  # the best few
    popular_hit: bool  # whether the most-edited names would have had a right one


def latest_commits(db: sqlite3.Connection, limit: int) -> dict[int, str]:
    """The hash of each commit that can be replayed, by id, oldest first."""
    query = """
        SELECT id, hash FROM commits WHERE focused AND id > ?
            AND EXISTS (SELECT 1 FROM changes WHERE commit_id = id AND status != 'A')
        ORDER BY id DESC LIMIT ?"""
    return dict(reversed(db.execute(query, (WARM_UP, min(limit, history.count(db)))).fetchall()))


def replay(project: Project, db: sqlite3.Connection, commit_ids: list[int]) -> list[Trial]:
    """Trials of these commits, oldest first. `db` must have PARTS current."""
    steps = step_back(project, db, commit_ids)
    return sorted(each for _, rows in steps for each in trials_of(db, rows))


def step_back(
    project: Project, db: sqlite3.Connection, commit_ids: list[int]
) -> Iterator[tuple[int, list[sqlite3.Row]]]:
    """Each commit's id and changes, while the index holds only what came before that commit."""
    for start in range(0, len(commit_ids), _BATCH):
        with _undone_afterwards(db):
            # A refresh may have followed a branch switch since the last batch.
            batch = sorted(n for n in commit_ids[start : start + _BATCH] if n <= history.count(db))
            if batch:
                imports.rewind(project, db, batch[0] - 1)
            for commit_id in reversed(batch):
                history.rewind(db, commit_id)
                rows = db.execute(_CHANGES, (commit_id,)).fetchall()
                history.rewind(db, commit_id - 1)
                yield commit_id, rows


def pasts(db: sqlite3.Connection, paths: list[str], author: str) -> list[Past]:
    """What is known to this author, if they have commits, and then to one who has none."""
    found = [Past(db, paths, author)]
    if found[0].knows_author:
        found.append(Past(db, paths, NOBODY))
    for past in found:
        past.add_imports()
    return found


def trials_of(db: sqlite3.Connection, rows: list[sqlite3.Row]) -> Iterator[Trial]:
    """Ask about one of a commit's files, chosen by lot, and check against the others."""
    existing = {row["old_path"] or row["path"] for row in rows if row["status"] != "A"}
    commit_id, seed, author = (rows[0][key] for key in ("commit_id", "hash", "author"))
    path = min(existing, key=lambda path: hashlib.sha256(f"{seed}:{path}".encode()).digest())
    views = pasts(db, [path], author)
    touched = {module_of(row["path"]) for row in rows} | set(map(module_of, existing))
    changed = {FILES: existing, MODULES: {m for m in touched if views[0].is_committed(MODULES, m)}}
    for level in LEVELS:
        excluded = predict.excluded(level, [path])
        truth = changed[level] - excluded
        popular = _most_edited(db, level, excluded) if truth else []
        yield from (trial(commit_id, past, level, truth, popular) for past in views)


def trial(commit_id: int, past: Past, level: str, truth: set[str], popular: list[str]) -> Trial:
    """Judge what `predict` would list, with history in place of the working tree."""
    ranked = predict.rank(past, level, past.paths)
    best = islice((each for each in ranked if past.is_committed(level, each[0])), predict.SPOKEN)
    guesses = [(round(score, 3), name in truth) for name, score in best]
    outcome = (bool(truth), guesses, not truth.isdisjoint(popular))
    return Trial(commit_id, level, past.knows_author, past.author != NOBODY, *outcome)


@contextmanager
def _undone_afterwards(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
    finally:
        db.rollback()


def _most_edited(db: sqlite3.Connection, level: str, excluded: set[str]) -> list[str]:
    name = "path" if level == FILES else "module"
    rows = db.execute(
        f"SELECT {name} FROM history WHERE focused AND present AND commit_id > ?"
        f" GROUP BY {name} ORDER BY count(DISTINCT commit_id) DESC, {name} LIMIT ?",
        (history.count(db) - _POPULAR_AMONG, predict.SPOKEN + len(excluded)),
    )
    return [row[0] for row in rows if row[0] not in excluded][: predict.SPOKEN]
