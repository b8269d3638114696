"""Keeping the best lessons of past sessions in review, as candidates."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import get_args

from knowledge_graph.core import index
from knowledge_graph.entries import candidates, local_files, prose, recurrence, similar
from knowledge_graph.entries.candidates import Candidate, Sighting
from knowledge_graph.entries.model import Entry
from knowledge_graph.lifecycle import entry_actions, ledger
from knowledge_graph.runtime.knowledge import stances
from knowledge_graph.runtime.project import Project
from knowledge_graph.sessions import indexing, lessons

# Of each sort. A year of sessions teaches more than anyone would review.
MAX_WAITING = 15

_SORT = "harvested"


def harvest(project: Project, db: sqlite3.Connection) -> None:
    _study_new_turns(project, db)
    _keep_waiting(project, [_ranked(db, sort) for sort in get_args(lessons.Sort)])


def drop_all(project: Project) -> None:
    _keep_waiting(project, [])


def _study_new_turns(project: Project, db: sqlite3.Connection) -> None:
    grown = db.execute(
        "SELECT session, max(id) FROM turns GROUP BY session"
        " EXCEPT SELECT session, last_turn FROM studied"
    ).fetchall()
    query = "SELECT * FROM turns WHERE session = ? ORDER BY time, id"
    for session, last_turn in grown:
        with index.writing(db):
            db.execute("DELETE FROM lessons WHERE session = ?", (session,))
            for study in (lessons.stated, lessons.repaired):
                found = study(project, map(indexing.turn_in, db.execute(query, (session,))))
                rows = ((session, *lesson) for lesson in found)
                db.executemany("INSERT INTO lessons VALUES (?, ?, ?, ?, ?, ?)", rows)
            db.execute("REPLACE INTO studied VALUES (?, ?)", (session, last_turn))


def _ranked(db: sqlite3.Connection, sort: str) -> Iterator[Candidate]:
    """Those of the most sessions first, then the newest, each in its latest words."""
    # A forked session repeats its parent's turns, times included.
    rows = db.execute(
        "SELECT id, text, module, session, max(time), json_group_array(json_array(time, session))"
        " FROM (SELECT id, text, module, time, min(session) AS session FROM lessons"
        " WHERE sort = ? GROUP BY id, time)"
        " GROUP BY id ORDER BY count(DISTINCT session) DESC, max(time) DESC",
        (sort,),
    ).fetchall()
    ranked = [_candidate(sort, row) for row in rows]
    return iter(ranked if sort == "failure" else _merged(ranked))


def _candidate(sort: str, row: sqlite3.Row) -> Candidate:
    entry_id, text, module, session, _, seen = row
    entry = Entry(
        entry_id,
        text,
        module,
        section="convention" if sort == "failure" else prose.section_of(text),
        origin="failure" if sort == "failure" else "conversation",
    )
    sightings = tuple(Sighting(*each) for each in json.loads(seen))
    return Candidate(entry, sightings, context={_SORT: sort, "session": session})


def _merged(ranked: list[Candidate]) -> list[Candidate]:
    """People seldom repeat themselves word for word."""
    merged = []
    for group in recurrence.groups([each.entry.text for each in ranked]):
        sightings = tuple(sighting for at in group for sighting in ranked[at].sightings)
        merged.append(replace(ranked[group[0]], sightings=sightings))
    return sorted(merged, key=lambda each: -len({seen.session for seen in each.sightings}))


def _keep_waiting(project: Project, rankings: Sequence[Iterator[Candidate]]) -> None:
    """Propose the best of each ranking, and take back those that were outranked or are gone."""
    with ledger.opened(project) as book:
        waiting = {each.entry.id: each for each in candidates.load_all(project)}
        ours = {entry_id for entry_id, each in waiting.items() if _SORT in each.context}
        others = waiting.keys() - ours
        for ranking in rankings:
            undecided = (c for c in ranking if c.entry.id not in others and _is_new(book, c.entry))
            for candidate in islice(undecided, MAX_WAITING):
                entry_actions.offer(book, candidate)
                ours.discard(candidate.entry.id)
        for entry_id in ours:
            book.drop(entry_id)
        book.save()


def _is_new(book: ledger.Ledger, entry: Entry) -> bool:
    if book.stored(entry.id) or book.objection(entry):
        return False
    return not any(_is_said_by(old, entry) for old in book.around(entry.module))


def _is_said_by(rule: Entry, lesson: Entry) -> bool:
    """An agent rewords what the user typed, so a local rule is compared by its quote too."""
    said = rule.meta.get(local_files.SAID)
    if said and stances.repetition(stances.of(lesson.text), stances.of(said)):
        return True
    return similar.relation(lesson, rule) == "duplicate"
