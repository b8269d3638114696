"""Putting new history and recurring failures up for review."""

import sqlite3

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index
from knowledge_graph.entries import candidates
from knowledge_graph.lifecycle import entry_actions, ledger, recurring_errors
from knowledge_graph.mining import history
from knowledge_graph.runtime.project import Project
from knowledge_graph.sharing.packs import offers
from knowledge_graph.tasks import init


def to_review(project: Project) -> list[candidates.Scored]:
    """Every candidate, best first, with the failures since the last refresh taken in."""
    with index.current(project, recurring_errors.PART, recurring_errors.FAILURES, offers.PART):
        return candidates.by_score(candidates.load_all(project))


def _propose_history(project: Project, _: sqlite3.Connection) -> None:
    """Only what is strong: anything that waits for review makes a hook suggest an update."""
    with ledger.opened(project) as book:
        for old in (each.entry for each in book.waiting() if each.entry.origin == "history"):
            if not all(map(book.code.has_commit, old.evidence)):  # The history was rewritten.
                book.drop(old.id)
        for finding in init.gated(book).strong:
            entry_actions.offer(book, finding.candidate)
        book.save()


HISTORY = index.Part(
    "proposed-history",
    "",
    lambda _, db: index.fingerprint_of(db, history.PART),
    _propose_history,
    needs=(rule_index.PART, history.PART),
)
