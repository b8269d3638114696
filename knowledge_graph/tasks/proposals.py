"""Putting new history and recurring failures up for review."""

import sqlite3
from collections.abc import Iterator

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index
from knowledge_graph.entries import candidates, scopes
from knowledge_graph.entries.candidates import Candidate, Sighting
from knowledge_graph.entries.model import Entry, new_id
from knowledge_graph.lifecycle import entry_actions, ledger, recurring_errors
from knowledge_graph.mining import failures, history
from knowledge_graph.runtime import events, localfiles
from knowledge_graph.runtime.commands import diagnostics
from knowledge_graph.runtime.project import Project
from knowledge_graph.sharing.packs import offers
from knowledge_graph.tasks import init

MAX_FAILURES = 10


def to_review(project: Project) -> list[candidates.Scored]:
    """Every candidate, best first, with the failures since the last refresh taken in."""
    with index.current(project, recurring_errors.PART, FAILURES, offers.PART):
        return candidates.by_score(candidates.load_all(project))


def from_failures(project: Project) -> Iterator[Candidate]:
    """One rule for each recurring failure, however many modules it shows in."""
    # An error that was solved in one place has a better candidate, which names the fix.
    solved = diagnostics.steady(
        " ".join(each.entry.text for each in recurring_errors.found(project))
    )
    found = [
        each
        for each in failures.logged(project)
        if each.recurs
        and not each.is_red_test
        and (len(each.modules) > 1 or diagnostics.steady(each.headline) not in solved)
    ]
    for failure in found[:MAX_FAILURES]:
        entry = Entry(
            new_id("failure", failure.signature),
            f"Avoid what keeps failing here with `{failure.headline.replace('`', chr(39))}`",
            scopes.common_module(failure.modules),
            section="prohibition",
            origin="failure",
            meta={"failure": failure.signature},
        )
        seen = tuple(Sighting(time, session) for time, session in failure.times)
        context = {"command": failure.command} if failure.command else {}
        yield Candidate(entry, seen, failure.modules, context=context)


def _propose_history(project: Project, _: sqlite3.Connection) -> None:
    """Only what is strong: anything that waits for review makes a hook suggest an update."""
    with ledger.opened(project) as book:
        for old in (each.entry for each in book.waiting() if each.entry.origin == "history"):
            if not all(map(book.code.has_commit, old.evidence)):  # The history was rewritten.
                book.drop(old.id)
        for finding in init.gated(book).strong:
            entry_actions.offer(book, finding.candidate)
        book.save()


def _propose_failures(project: Project, _: sqlite3.Connection) -> None:
    if found := list(from_failures(project)):
        entry_actions.propose(project, found)


HISTORY = index.Part(
    "proposed-history",
    "",
    lambda _, db: index.fingerprint_of(db, history.PART),
    _propose_history,
    needs=(rule_index.PART, history.PART),
)
FAILURES = index.Part(
    "proposed-failures",
    "",
    lambda project, _: localfiles.stamp(events.log_path(project)),
    _propose_failures,
)
