"""Which passages hold a term, read from one or more document stores as if they were one.

A posting is the rowid of a passage, which says all that scoring needs without a second look-up:

    store (2 bits) | document (31) | field (2) | position (20) | number of terms (8)
"""

from __future__ import annotations

from knowledge_graph.runtime import jsonio
from knowledge_graph.runtime.search import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from sqlite3 import Connection
    from typing import Any

TEXT, NAME, FILES = FIELDS = range(3)
POSITION_SHIFT, FIELD_SHIFT, DOCUMENT_SHIFT, STORE_SHIFT = 8, 28, 30, 61
MAX_LENGTH = (1 << POSITION_SHIFT) - 1
MAX_PASSAGES = 1 << (FIELD_SHIFT - POSITION_SHIFT)

# Two ways to a term's postings in some documents. One seek takes as long as reading so many.
_POSTINGS_PER_SEEK = 400
_SEEK = (
    "SELECT passages.rowid + ? FROM json_each(?) CROSS JOIN passages"
    f" WHERE passages MATCH ? AND passages.rowid >= value << {DOCUMENT_SHIFT}"
    f" AND passages.rowid < (value + 1) << {DOCUMENT_SHIFT}"
)
_SCAN = (
    f"SELECT rowid + ? FROM passages WHERE rowid >> {DOCUMENT_SHIFT}"
    " IN (SELECT value FROM json_each(?)) AND passages MATCH ?"
)


def posting(document: int, field: int, position: int = 0, length: int = 0) -> int:
    place = document << DOCUMENT_SHIFT | field << FIELD_SHIFT | position << POSITION_SHIFT
    return place | min(length, MAX_LENGTH)


class Postings:
    """The passages that have one label of each group in `labels`, dated within `period`."""

    def __init__(
        self,
        stores: Sequence[Connection],
        labels: Sequence[Sequence[str]] = (),
        period: tuple[float, float] | None = None,
    ) -> None:
        self.stores = stores
        groups = (" OR ".join(map(terms.label, group)) for group in labels if group)
        self._labels = "".join(f" AND ({group})" for group in groups)
        self._dated = " AND time BETWEEN ? AND ?" if period else ""
        self._period = period or ()
        totals = [db.execute("SELECT * FROM document_totals").fetchone() for db in stores]
        self.documents, self.passages, *self.sizes = map(sum, zip(*totals, strict=True))

    def newest(self, words: Sequence[str], limit: int) -> tuple[list[int], float]:
        """Up to `limit` postings a store that hold all `words`, and the share of all they are."""
        found: list[int] = []
        estimate = 0.0
        for number, db in enumerate(self.stores):
            # As one value, since making a row of each takes twice as long as finding it.
            (listed,) = db.execute(
                "SELECT json_group_array(posting) FROM (SELECT rowid + ? AS posting FROM passages"
                f" WHERE passages MATCH ?{self._dated} ORDER BY rowid DESC LIMIT ?)",
                (number << STORE_SHIFT, self._match(words), *self._period, limit),
            ).fetchone()
            rows = sorted(jsonio.loads(listed), reverse=True)
            found += rows
            estimate += len(rows) / (_share_from(db, rows[-1]) if len(rows) == limit else 1)
        return found, len(found) / estimate if found else 1

    def older_than(self, newest: list[int], documents: Iterable[int]) -> set[int]:
        """Those of `documents` that `newest`, as that method gave it, may not reach back to."""
        oldest = {found >> STORE_SHIFT: found >> DOCUMENT_SHIFT for found in newest}
        return {d for d in documents if d <= oldest.get(d >> STORE_SHIFT - DOCUMENT_SHIFT, -1)}

    def within(self, word: str, documents: Iterable[int], total: float = float("inf")) -> list[int]:
        """The postings of `word` in these documents. It has about `total` in all."""
        documents = set(documents)
        query = _SCAN if total < _POSTINGS_PER_SEEK * len(documents) else _SEEK
        found: list[int] = []
        for db, offset, ids in self._by_store(documents):
            values = (offset << DOCUMENT_SHIFT, ids, self._match([word]), *self._period)
            rows = db.execute(query + self._dated, values)
            found += [row[0] for row in rows]
        return found

    def filtered(self) -> list[int] | None:
        """Every posting that passes the filters; None if there are no filters."""
        if not (self._labels or self._dated):
            return None
        match = (self._labels.removeprefix(" AND "),) if self._labels else ()
        where = f"{'passages MATCH ?' if match else '1'}{self._dated}"
        return [
            number << STORE_SHIFT | row[0]
            for number, db in enumerate(self.stores)
            for row in db.execute(
                f"SELECT rowid FROM passages WHERE {where}", (*match, *self._period)
            )
        ]

    def describe(self, documents: Iterable[int], columns: str) -> list[Any]:
        """For each document, its number and then `columns` of its row."""
        query = (
            f"SELECT id + ?, {columns} FROM documents WHERE id IN (SELECT value FROM json_each(?))"
        )
        return [
            row
            for db, offset, ids in self._by_store(documents)
            for row in db.execute(query, (offset, ids))
        ]

    def passage(self, first: int) -> Any:
        """Text, line, ref, time and weight of the passage at `first`, or the next in its field."""
        start = _local(first)
        return (
            self.stores[first >> STORE_SHIFT]
            .execute(
                "SELECT text, line, ref, time, weight FROM passages"
                " WHERE rowid BETWEEN ? AND ? ORDER BY rowid LIMIT 1",
                (start, start | (1 << FIELD_SHIFT) - 1),
            )
            .fetchone()
        )

    def _match(self, words: Sequence[str]) -> str:
        return " AND ".join(f'"{word}"' for word in words) + self._labels

    def _by_store(self, documents: Iterable[int]) -> list[tuple[Connection, int, str]]:
        shift = STORE_SHIFT - DOCUMENT_SHIFT
        ids: dict[int, list[int]] = {}
        for document in documents:
            ids.setdefault(document >> shift, []).append(document & (1 << shift) - 1)
        return [(self.stores[n], n << shift, jsonio.dumps(found)) for n, found in ids.items()]


def _local(found: int) -> int:
    return found & (1 << STORE_SHIFT) - 1


def _share_from(db: Connection, oldest: int) -> float:
    """Roughly how much of a store lies from this posting on; always less than all of it."""
    first, last = db.execute(
        "SELECT (SELECT min(id) FROM documents), (SELECT max(id) FROM documents)"
    ).fetchone()
    return float((last - (_local(oldest) >> DOCUMENT_SHIFT) + 0.5) / (last - first + 1))
