"""The vectors of a store's passages, cached in that store by model and by digest of the text."""

import hashlib
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator

from knowledge_graph.core import index
from knowledge_graph.runtime import lookup
from knowledge_graph.runtime.search import postings

# Made on first use, so that a store without embeddings is just as it would be without the extra.
_TABLE = (
    "CREATE TABLE IF NOT EXISTS vectors"
    " (digest BLOB, model TEXT, vector BLOB, PRIMARY KEY (digest, model))"
)
# A session's title is its first request, which says little of its later turns.
_PASSAGES = (
    "SELECT passages.rowid, iif(kind = 'session', '', title || ': ') || text FROM passages"
    f" CROSS JOIN documents ON id = passages.rowid >> {postings.DOCUMENT_SHIFT} WHERE text > ''"
)
_BATCH = 64


def fill(
    db: sqlite3.Connection, model: str, embed: Callable[[str], bytes], deadline: float
) -> tuple[dict[bytes, list[int]], int]:
    """Embed what is new, newest first, until `deadline` by `time.monotonic`.

    Returns the postings that have each digest, and how many texts are still without a vector.
    """
    db.execute(_TABLE)
    places = _places(db)
    _keep_only(db, places)
    known = {row[0] for row in db.execute("SELECT digest FROM vectors WHERE model = ?", (model,))}
    missing = sorted(places.keys() - known, key=lambda digest: places[digest][-1])
    while missing and time.monotonic() < deadline:
        batch, missing = missing[-_BATCH:], missing[:-_BATCH]
        query = f"{_PASSAGES} AND passages.rowid = ?"
        texts = [row[1] for d in batch for row in db.execute(query, (places[d][-1],))]
        rows = [(_digest(text), model, embed(text)) for text in texts]
        with index.writing(db):
            db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
    return places, len(missing)


def stored(db: sqlite3.Connection, model: str) -> Iterator[tuple[bytes, bytes]]:
    yield from db.execute("SELECT digest, vector FROM vectors WHERE model = ?", (model,))


def prune(db: sqlite3.Connection) -> None:
    """Drop the vectors of text that has left the store, as much of it can be told from them."""
    if lookup.has_table(db, "vectors"):
        _keep_only(db, _places(db))


def _places(db: sqlite3.Connection) -> dict[bytes, list[int]]:
    places: dict[bytes, list[int]] = {}
    for place, text in db.execute(_PASSAGES):
        places.setdefault(_digest(text), []).append(place)
    return places


def _keep_only(db: sqlite3.Connection, digests: Collection[bytes]) -> None:
    gone = [(d,) for (d,) in db.execute("SELECT digest FROM vectors") if d not in digests]
    if gone:
        with index.writing(db):
            db.executemany("DELETE FROM vectors WHERE digest = ?", gone)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]
