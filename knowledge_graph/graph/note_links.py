"""The part of the index that holds what ties notes together: their wikilinks and their words."""

import heapq
import json
import math
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from knowledge_graph.catalog import note_index
from knowledge_graph.catalog.shelf import Shelf
from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.notes import parser
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.search import terms
from knowledge_graph.runtime.text import masking

_SCHEMA = """
CREATE TABLE note_words (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,
    wikilinks TEXT NOT NULL,  -- a JSON list of names as written
    words TEXT NOT NULL,  -- a JSON object that counts its commonest terms
    superseded INTEGER NOT NULL  -- by its own status line
);
CREATE TABLE alike_notes (one TEXT, other TEXT, likeness REAL, words TEXT);  -- by path
"""

MIN_LIKENESS = 0.08
_WIKILINK = re.compile(r"\[\[([^\[\]\n|#^]{1,300})[^\[\]\n]{0,300}\]\]")
_CODE = re.compile(r"`[^`\n]*`")
_KEPT_WORDS = 60
_KEPT_PARTNERS = 5
# A word that more notes share says little, and would cost time by the square of their number.
_MOST_HOLDERS = 40

Vector = dict[str, float]


def alike(counts: Mapping[str, Mapping[str, int]]) -> Iterator[tuple[str, str, float, str]]:
    """For each text its few nearest: the pair, their TF-IDF cosine, and the words that decide."""
    holders: dict[str, list[str]] = defaultdict(list)
    for key, words in counts.items():
        for word in words:
            holders[word].append(key)
    rarity = {word: math.log(1 + len(counts) / len(keys)) for word, keys in holders.items()}
    vectors = {key: _vector(words, rarity) for key, words in counts.items()}
    pairs: set[tuple[str, str]] = set()
    for key, vector in vectors.items():
        near: Counter[str] = Counter()
        for word in heapq.nlargest(12, (w for w in vector if holders[w][1:]), vector.__getitem__):
            near.update(holders[word][:_MOST_HOLDERS])
        del near[key]
        pairs |= {(min(key, k), max(key, k)) for k, _ in near.most_common(_KEPT_PARTNERS)}
    for one, other in sorted(pairs):
        first, second = vectors[one], vectors[other]
        shared = {word: first[word] * second[word] for word in sorted(first.keys() & second.keys())}
        if len(shared) > 1 and (likeness := min(1, sum(shared.values()))) >= MIN_LIKENESS:
            yield one, other, likeness, ", ".join(heapq.nlargest(4, shared, shared.__getitem__))


def words_of(text: str) -> dict[str, int]:
    return dict(Counter(terms.split(masking.mask(text))).most_common(_KEPT_WORDS))


def _vector(words: Mapping[str, int], rarity: Vector) -> Vector:
    weights = {word: (1 + math.log(count)) * rarity[word] for word, count in words.items()}
    length = math.hypot(*weights.values())
    return {word: weight / length for word, weight in weights.items()}


def _read(shelf: Shelf, path: str) -> tuple[str, str, bool]:
    try:
        note = shelf.load(path)
    except UserError:  # It was broken since it was indexed, and the next update reports that.
        return "[]", "{}", False
    prose = [note.front, *(each.text for each in parser.paragraphs(note.body) if not each.is_code)]
    names = (name for text in prose for name in _WIKILINK.findall(_CODE.sub("", text)))
    # In a table, Obsidian writes `[[name\|label]]`.
    written = list(dict.fromkeys(name.rstrip("\\").strip() for name in names))
    words = words_of(f"{note.title} {' '.join(note.tags)} {note.body}")
    return json.dumps(written), json.dumps(words), note.superseded


def _update(project: Project, db: sqlite3.Connection) -> None:
    stamps = dict(db.execute("SELECT path, stamp FROM notes WHERE status = 'admitted'").fetchall())
    stored = dict(db.execute("SELECT path, stamp FROM note_words").fetchall())
    shelf = Shelf(project, db)
    rows = [(path, stamp, *_read(shelf, path)) for path, stamp in stamps.items() - stored.items()]
    with index.writing(db):
        gone = [(path,) for path in stored.keys() - stamps.keys()]
        db.executemany("DELETE FROM note_words WHERE path = ?", gone)
        db.executemany("INSERT OR REPLACE INTO note_words VALUES (?, ?, ?, ?, ?)", rows)
    counted = db.execute("SELECT path, words FROM note_words ORDER BY path")
    pairs = list(alike({path: json.loads(words) for path, words in counted}))
    with index.writing(db):
        db.execute("DELETE FROM alike_notes")
        db.executemany("INSERT INTO alike_notes VALUES (?, ?, ?, ?)", pairs)


PART = index.derived("note links", _SCHEMA, _update, note_index.PART)
