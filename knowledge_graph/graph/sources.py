"""The items and links that the index already knows of."""

import json
import posixpath
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from knowledge_graph.catalog import rule_index
from knowledge_graph.core.phrases import counted
from knowledge_graph.entries import references, withdrawals
from knowledge_graph.entries.model import Entry
from knowledge_graph.graph import note_links
from knowledge_graph.graph.model import Item, Link
from knowledge_graph.mining import cochange, imports, sequences
from knowledge_graph.runtime.project import ROOT_MODULE, Project, module_of
from knowledge_graph.runtime.text import masking

# What can be read from a project's files alone, without its history.
WRITTEN_PARTS = (rule_index.PART, note_links.PART, imports.PART)
SIMILAR = 0.35

_NAMED = re.compile(r"`@?([^`\n]{1,300})`|\]\(([^)#\s]{1,300})")
_NOTES = "SELECT * FROM notes JOIN note_words USING (path) ORDER BY path"
_ALIKE = """
SELECT a.id, b.id, likeness, words FROM alike_notes
JOIN notes a ON a.path = one JOIN notes b ON b.path = other ORDER BY likeness DESC, one, other"""

Items = Mapping[str, Item]


def places(paths: Iterable[str]) -> Iterator[Item]:
    """The files, and every module above them."""
    modules = {ROOT_MODULE}
    yield Item(ROOT_MODULE, "module", ROOT_MODULE, ROOT_MODULE)
    for path in paths:
        yield Item(path, "file", path, path)
        while (path := module_of(path)) not in modules:
            modules.add(path)
            yield Item(path, "module", path, path)


def rules(db: sqlite3.Connection) -> list[Entry]:
    return rule_index.select(db, "status = 'admitted'")


def entries(db: sqlite3.Connection) -> Iterator[Item]:
    for rule in rules(db):
        yield Item(rule.id, "rule", masking.mask(rule.text), rule.path, rule.line, "admitted")
    for note in db.execute(_NOTES):
        status = "superseded" if note["superseded"] else "admitted"
        yield Item(note["id"], "note", note["title"], note["path"], 1, status)


def withdrawn(project: Project) -> Iterator[Item]:
    for entry in withdrawals.load_all(project).values():
        yield Item(entry.id, entry.kind, entry.headline or entry.id, entry.path, 1, "withdrawn")


def written(project: Project, db: sqlite3.Connection, items: Items) -> Iterator[Link]:
    """Links from the project's files. One may name an end that is not among `items`."""
    for item in items.values():
        if item.kind in ("module", "file") and item.id != ROOT_MODULE:
            yield Link(module_of(item.id), "contains", item.id, origin="tree")
    yield from _imports(db)
    yield from _of_nodes(project, db, items)
    yield from _of_notes(db)


def co_changes(db: sqlite3.Connection, with_bursts: bool = True) -> Iterator[Link]:
    for level in ("module", "file"):
        for pair in cochange.steady_pairs(db, level, with_bursts=with_bursts):
            cited = f" ({', '.join(pair.commits[:2])})" if pair.commits else ""
            reason = f"in {pair.together} of {pair.total} changes to {pair.path}{cited}"
            yield Link(pair.path, "co_change", pair.partner, pair.strength, "history", reason)


def readings(project: Project, db: sqlite3.Connection) -> Iterator[Link]:
    for each in sequences.repeated(project, db):
        reason = f"before {each.together} of {each.total} edits"
        yield Link(each.read, "read_before", each.write, each.strength, "events", reason)


def likenesses(db: sqlite3.Connection) -> list[Link]:
    """Pairs of notes that share words, the closest first. From SIMILAR up they are links."""
    return [
        Link(one, "similar", other, likeness, "words", f"both speak of {words}")
        for one, other, likeness, words in db.execute(_ALIKE)
    ]


def _imports(db: sqlite3.Connection) -> Iterator[Link]:
    between: Counter[tuple[str, str]] = Counter()
    for source, target in imports.links(db):
        yield Link(source, "imports", target.rstrip("/") or ROOT_MODULE, 0.8, "code")
        between[module_of(source), module_of(target)] += 1
    for (source, target), count in between.items():
        reason = counted(count, "import")
        yield Link(source, "imports", target, count / (count + 2), "code", reason)


def _of_nodes(project: Project, db: sqlite3.Connection, items: Items) -> Iterator[Link]:
    modules = dict(db.execute("SELECT path, module FROM nodes").fetchall())
    for path, module, text in db.execute("SELECT path, module, text FROM nodes"):
        linked = filter(None, references.targets(project, path, text).values())
        named = (each for each in _paths_in(text, module, items) if each in modules)
        for target in dict.fromkeys([*linked, *named]):
            yield Link(module, "references", modules.get(target, target), 0.8, "node", f"in {path}")
    for rule in rules(db):
        yield Link(rule.module, "contains", rule.id, origin="node")
        for target in _paths_in(rule.text, rule.module, items):
            yield Link(rule.id, "references", modules.get(target, target), 0.8, "node")


def _paths_in(text: str, module: str, items: Items) -> Iterator[str]:
    """What `text` names in backticks or Markdown links. A bare word is taken for no path."""
    for name in dict.fromkeys(code or linked for code, linked in _NAMED.findall(text)):
        if name.strip("./") and ("/" in name or "." in name):
            spellings = (posixpath.normpath(each) for each in (f"{module}/{name}", name))
            yield from [path for path in spellings if path in items][:1]


def _of_notes(db: sqlite3.Connection) -> Iterator[Link]:
    notes = db.execute(_NOTES).fetchall()
    by_name = _note_names(notes)
    for note in notes:
        for path in json.loads(note["paths"]):
            yield Link(note["id"], "references", path, 0.8, "note")
        for name in json.loads(note["wikilinks"]):
            target = by_name.get(name.casefold().removesuffix(".md"), name.rstrip("/"))
            yield Link(note["id"], "wikilink", target, 0.9, "note")


def _note_names(notes: list[sqlite3.Row]) -> dict[str, str]:
    """As in Obsidian, a file's name or the end of its path goes before a title or an alias."""
    named = {}
    for note in reversed(notes):
        for name in (*json.loads(note["aliases"]), note["title"]):
            named[name.casefold()] = note["id"]
    for note in reversed(notes):
        parts = posixpath.splitext(note["path"])[0].casefold().split("/")
        named |= {"/".join(parts[start:]): note["id"] for start in range(len(parts))}
    return named
