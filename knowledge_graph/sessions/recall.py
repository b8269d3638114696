"""Searching past sessions."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from knowledge_graph.core import dates
from knowledge_graph.documents.excerpts import excerpt
from knowledge_graph.documents.semantic import Meaning
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.search import retrieval
from knowledge_graph.sessions import catalog, indexing, repairs
from knowledge_graph.sessions.reports import Answer, Recalled

ROLES = ("user", "assistant", "tool")

_ASKING_SECONDS = 600
_CALLS_TO_A_FIX = 100


@dataclass(frozen=True)
class Filters:
    scopes: Sequence[str] = ()  # any of them
    roles: Sequence[str] = ()
    period: dates.Period = dates.ALWAYS


@dataclass(frozen=True)
class Recall:
    """Open indexes, ready for any number of questions."""

    indexes: list[tuple[Project, sqlite3.Connection, Meaning]]
    problems: list[str]

    def ask(self, question: str, limit: int, filters: Filters) -> Answer:
        """The best sessions, each with its best excerpt."""
        hits = [
            hit
            for project, db, meaning in self.indexes
            for hit in _search(project, db, meaning, question, limit, filters)
        ]
        if len(self.indexes) > 1:
            # Each index scales its scores to its own best, however poor that is.
            for hit in hits:
                hit["score"] = round(hit["score"] * hit["coverage"], 4)
            hits.sort(key=lambda hit: -hit["score"])
        projects = [project for project, *_ in self.indexes]
        remarks = catalog.remarks(projects, self.problems)
        return {"question": question, "hits": hits[:limit], **remarks}


@contextmanager
def opened(
    project: Project, all_projects: bool = False, semantic: bool | None = None
) -> Iterator[Recall]:
    with ExitStack() as stack:
        recall = Recall([], [])
        for each in catalog.chosen_projects(project, all_projects):
            db, problems = stack.enter_context(catalog.current(each))
            meaning = Meaning(each, [db], semantic)
            recall.indexes.append((each, db, meaning))
            recall.problems.extend(meaning.notices + problems)
        yield recall


def _search(
    project: Project,
    db: sqlite3.Connection,
    meaning: Meaning,
    question: str,
    limit: int,
    filters: Filters,
) -> Iterator[Recalled]:
    labels = [[f"scope:{s}" for s in filters.scopes], [f"role:{r}" for r in filters.roles]]
    period = filters.period[0], min(filters.period[1], asked_at(db))
    dated = None if period == dates.ALWAYS else period
    for hit in retrieval.find([db], question, limit, labels, dated, nearness=meaning.to(question)):
        yield {
            **catalog.describe(project, db, hit.key),
            "excerpt": excerpt(hit.text, hit.words.terms)[0],
            "score": round(hit.score, 4),
            "coverage": round(max(hit.words.coverage, hit.similarity), 4),
            "confidence": hit.confidence,
            "role": hit.ref,
            "time": int(hit.time),
            "turn": catalog.position(db, hit.key, hit.line),
            "fix": _fix(db, hit.key, hit.line) if hit.ref == "tool" else "",
        }


def _fix(db: sqlite3.Connection, session: str, row: int) -> str:
    """An error's words find the failure, and whoever asks wants what came of it."""
    rows = db.execute(
        "SELECT * FROM turns WHERE session = ? AND id >= ? AND role = 'tool' ORDER BY id LIMIT ?",
        (session, row, _CALLS_TO_A_FIX),
    )
    calls = map(indexing.turn_in, rows.fetchall())
    first = next(calls, None)
    return repairs.remedy_of(first, calls) if first and first.failed else ""


def asked_at(db: sqlite3.Connection) -> float:
    """Where the past ends for an agent: the prompt it is answering would be the best match."""
    (latest,) = db.execute(
        "SELECT max(time) FROM turns WHERE session = ? AND role = 'user' AND time > ?",
        (catalog.asking_session(), time.time() - _ASKING_SECONDS),
    ).fetchone()
    return float(latest - 0.001) if latest else dates.ALWAYS[1]
