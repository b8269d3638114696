"""Handoffs and past sessions in the one search.

They are ranked apart from what is written down, so that a long history of talk neither crowds it
out nor changes its order.
"""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from knowledge_graph.documents import store
from knowledge_graph.runtime import userdata
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.search import retrieval
from knowledge_graph.runtime.search.retrieval import Hit
from knowledge_graph.runtime.session import handoffs
from knowledge_graph.runtime.session.records import Handoff
from knowledge_graph.search.answers import Reading
from knowledge_graph.sessions import wording

KINDS = ("handoff", "session")

_UNASKED_HITS = 2
_SAID = 0.7  # what was only said in a conversation, against what somebody wrote down


@dataclass
class Conversations:
    project: Project
    handoffs: sqlite3.Connection | None
    sessions: sqlite3.Connection | None
    problems: list[str]
    were_asked_for: bool

    def hits(self, question: str, limit: int) -> list[Hit]:
        """Unless these kinds were asked for, only a few hits, and only confident ones."""
        limit = limit if self.were_asked_for else _UNASKED_HITS
        found = retrieval.find([self.handoffs], question, limit) if self.handoffs else []
        if self.sessions:
            found += _session_hits(self.project, self.sessions, question, limit)
        for hit in found:
            # Each store scales its scores to its own best, however poor that is.
            hit.priors |= {"coverage": hit.words.coverage, "conversation": _SAID}
        kept = (hit for hit in found if self.were_asked_for or hit.confidence == "high")
        return sorted(kept, key=lambda hit: -hit.score)[:limit]


@contextmanager
def opened(project: Project, kinds: Sequence[str] | None) -> Iterator[Conversations]:
    """With None for `kinds`, both kinds, and sessions as the last refresh left them."""
    found = Conversations(project, None, None, [], kinds is not None)
    with ExitStack() as stack:
        if (kinds is None or "handoff" in kinds) and (saved := handoffs.saved(project)):
            found.handoffs = stack.enter_context(closing(_handoff_store(saved)))
        stores = Path(userdata.project_folder(project)).glob("*.sqlite")
        was_read = not all(map(store.is_empty, stores))
        if was_read if kinds is None else "session" in kinds:
            from knowledge_graph.sessions import indexing, switch  # The adapters load slowly.

            if switch.is_on(project):
                found.sessions = stack.enter_context(indexing.opened(project))
                found.problems = indexing.update(project, found.sessions) if kinds else []
            elif kinds:
                found.problems = [switch.OFF]
        yield found


def read(project: Project, name: str) -> Reading | None:
    """The handoff, or the summary of the session, that a hit's id names."""
    kind, _, key = name.partition("/")
    if kind not in KINDS or not key:
        return None
    from knowledge_graph.sessions import catalog, handoff

    if kind == "handoff":
        text = wording.handoff(handoff.named(project, key))
    else:
        text = f"{wording.RECORD}\n{wording.summary(catalog.read(project, key, 1, 1)['summary'])}"
    return {"id": name, "kind": kind, "path": name, "line": 1, "text": text}


def _handoff_store(saved: list[Handoff]) -> sqlite3.Connection:
    """In memory: there are at most 50, and one that is deleted must leave no words behind."""
    db = sqlite3.connect(":memory:")
    db.executescript(store.SCHEMA)
    for handoff in saved:
        lines = enumerate(wording.handoff(handoff).split("\n"), 1)
        # The first two lines are the same in every handoff, but for the branch.
        passages = [store.Passage(text, number) for number, text in lines if number > 2]
        name, time = f"handoff/{handoff['id']}", handoff["time"] / 1000
        title = f"handoff {handoff['branch']}"
        store.put(db, store.Document("handoff", name, passages, name, title, time=time, fades=True))
    return db


def _session_hits(
    project: Project, db: sqlite3.Connection, question: str, limit: int
) -> Iterator[Hit]:
    """A session is cited by its turn, and never by its transcript, which is not masked."""
    from knowledge_graph.sessions import catalog, recall

    for hit in retrieval.find([db], question, limit, period=(0, recall.asked_at(db))):
        session = catalog.describe(project, db, hit.key)
        if os.path.exists(session["transcript"]):
            hit.line = catalog.position(db, hit.key, hit.line)
            hit.text = " ".join(hit.text.split())
            hit.key = hit.path = f"session/{session['short']}"
            yield hit
