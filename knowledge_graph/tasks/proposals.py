"""Putting new history and recurring failures up for review."""

import sqlite3

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index
from knowledge_graph.entries import candidates
from knowledge_graph.lifecycle import recurring_errors
from knowledge_graph.mining import history
from knowledge_graph.runtime.project import Project
from knowledge_graph.sharing.packs import offers

_REVIEW_EVERY = 25  # commits


def to_review(project: Project) -> list[candidates.Scored]:
    """Every candidate, best first, with the failures since the last refresh taken in."""
    with index.current(project, recurring_errors.PART, recurring_errors.FAILURES, offers.PART):
        return candidates.by_score(candidates.load_all(project))


def _propose_history(project: Project, _: sqlite3.Connection) -> None:
    """Only what is strong: anything that waits for review makes a hook suggest an update."""
    from knowledge_graph.lifecycle import entry_actions, ledger
    from knowledge_graph.tasks import init  # These load slowly, and most commits need neither.

    with ledger.opened(project) as book:
        for old in (each.entry for each in book.waiting() if each.entry.origin == "history"):
            if not all(map(book.code.has_commit, old.evidence)):  # The history was rewritten.
                book.drop(old.id)
        for finding in init.gated(book).strong:
            entry_actions.offer(book, finding.candidate)
        book.save()


def _adds_nothing(project: Project, db: sqlite3.Connection, before: str) -> bool:
    """Whether the new commits are no evidence for a rule: no revert, and no pair that is strong.

    What changes only as old commits age is left to every so many commits.
    """
    last = history.id_at(db, before)
    if not last or last // _REVIEW_EVERY != history.count(db) // _REVIEW_EVERY:
        return False
    reverts = "SELECT 1 FROM commits WHERE id > ? AND subject LIKE '%revert%'"
    if db.execute(reverts, (last,)).fetchone():
        return False
    if not db.execute("SELECT 1 FROM commits WHERE id > ? AND size > 1", (last,)).fetchone():
        return True
    from knowledge_graph.mining import cochange
    from knowledge_graph.tasks import companions

    needed = companions.needed_together(db)
    return not cochange.has_steady_pair(db, last, needed, companions.STRONG_SHARE)


HISTORY = index.Part(
    "proposed-history",
    "",
    lambda _, db: index.fingerprint_of(db, history.PART),
    _propose_history,
    needs=(rule_index.PART, history.PART),
    shortcut=_adds_nothing,
)
