"""Questions such as "how was the last provider added", which ask for a commit to copy from.

Its message seldom says "provider", but the path of the file that it made does.
"""

import re
import sqlite3

from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.search import ranker, terms
from knowledge_graph.runtime.search.retrieval import Hit

_SHOWN = 2
_ADDING = r"add(?:ed|ing)?|introduced?|created?|implement(?:ed)?"
_ASKING = re.compile(rf"\b(?:how|where|when|which|what)\b.*\b(?:{_ADDING})\b", re.IGNORECASE)
_FRAMING = re.compile(rf"\b(?:{_ADDING}|latest|newest|recent(?:ly)?|support|touch(?:ed)?)\b", re.I)


def hits(db: sqlite3.Connection, question: str) -> list[Hit]:
    """The latest commits that made a file of the kind in question. They lack their messages."""
    words = terms.split(_FRAMING.sub(" ", question)) if _ASKING.search(question) else []
    subject = [word for word in words if word not in terms.EVERYDAY]
    if not subject:
        return []
    found: list[Hit] = []
    for name, time in _additions(db, subject):
        scored = ranker.Scored(0)
        scored.terms, scored.coverage = subject, 1
        row = ("commit", name, "", "", time, False, "{}")
        found.append(Hit(scored, {"new file": 1 - 0.1 * len(found)}, row))
    return found


def is_one(hit: Hit) -> bool:
    return "new file" in hit.parts


def _additions(db: sqlite3.Connection, subject: list[str]) -> list[tuple[str, int]]:
    """Each word must be in the file's name or in that of one of the two folders above it."""
    roots = set(map(terms.root, subject))
    rows = db.execute(
        "SELECT hash, time, path FROM history WHERE status = 'A' AND present AND focused"
        " AND instr(lower(path), ?) ORDER BY commit_id DESC",
        (max(roots, key=len),),
    )
    found: dict[str, int] = {}
    for name, time, path in rows:
        near = terms.split(" ".join(path.split("/")[-3:]))
        if filekinds.is_shipped(path) and roots <= set(map(terms.root, near)):
            found[name] = time
        if len(found) == _SHOWN:
            break
    return list(found.items())
