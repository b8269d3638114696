"""The part of the index that holds nodes and their entries."""

import hashlib
import json
import os
import sqlite3
from dataclasses import dataclass, field, replace

from knowledge_graph.core import index, memo
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import printable
from knowledge_graph.entries import local_files, nodes, scopes
from knowledge_graph.entries.model import Entry
from knowledge_graph.packs import layout, verified_files
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking

_BATCH = 2000

_SCHEMA = """
CREATE TABLE nodes (
    path TEXT PRIMARY KEY,
    module TEXT NOT NULL,
    stamp TEXT NOT NULL,
    summary TEXT NOT NULL,
    text TEXT NOT NULL,  -- empty for a link or pointer to another node, and for a broken one
    problem TEXT NOT NULL  -- why it could not be read, naming the file
);
-- Which files hold a module's rules, with links, pointers and `paths:` followed.
CREATE TABLE module_nodes (module TEXT NOT NULL, path TEXT NOT NULL, via TEXT NOT NULL);
CREATE INDEX module_nodes_by_module ON module_nodes (module);
CREATE INDEX module_nodes_by_via ON module_nodes (via);
-- Rule files about only some files. All that their globs, one a line, match lies within `reach`.
CREATE TABLE glob_nodes (path TEXT PRIMARY KEY, reach TEXT NOT NULL, globs TEXT NOT NULL);
CREATE TABLE entries (
    id TEXT NOT NULL,
    digest TEXT NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,  -- admitted or withdrawn: candidates are not in the index
    section TEXT NOT NULL,
    origin TEXT NOT NULL,
    text TEXT NOT NULL,
    module TEXT NOT NULL,
    path TEXT NOT NULL,
    line INTEGER NOT NULL,
    evidence TEXT NOT NULL,  -- commits, with spaces between
    meta TEXT NOT NULL,  -- a JSON object
    source TEXT NOT NULL,  -- its words as they stand in the file
    PRIMARY KEY (path, id)
);
-- Those with something to mask, so that a hook need not look for it in the others.
CREATE TABLE secret_entries (path TEXT NOT NULL, id TEXT NOT NULL);
CREATE INDEX entries_by_id ON entries (id);
CREATE INDEX entries_by_module ON entries (module);
"""


@dataclass
class _Contents:
    holder: str = ""
    modules: list[str] = field(default_factory=list)
    summary: str = ""
    text: str = ""
    problem: str = ""
    entries: list[tuple[Entry, str]] = field(default_factory=list)
    globs: list[str] = field(default_factory=list)
    home: str = ""


def select(db: sqlite3.Connection, where: str = "1", *values: object) -> list[Entry]:
    """The entries that meet an SQL condition, in the order of their files."""
    query = f"SELECT * FROM entries WHERE {where} ORDER BY path, line"
    return [entry_of(row) for row in db.execute(query, values)]


def entry_of(row: sqlite3.Row) -> Entry:
    plain = ("id", "text", "module", "kind", "status", "section", "origin", "path", "line")
    return Entry(
        **{name: row[name] for name in plain},
        evidence=tuple(row["evidence"].split()),
        meta=json.loads(row["meta"]),
    )


def problems(db: sqlite3.Connection) -> list[str]:
    """A sentence for each node that could not be read."""
    return [row[0] for row in db.execute("SELECT problem FROM nodes WHERE problem > '' ORDER BY 1")]


@memo.once
def _stamps(project: Project) -> dict[str, str]:
    # SQLite cannot store a name that is not valid Unicode.
    found = (*nodes.paths(project), *local_files.paths(project))
    paths = (path for path in found if printable(path) == path)
    return {path: localfiles.stamp(os.path.join(project.root, path)) for path in paths}


def _pack_modules(project: Project, db: sqlite3.Connection) -> dict[str, str]:
    served = verified_files.served(db, "rules")
    return {path: layout.module_here(project, layout.split(path)[1]) for path in served}


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    shared = (index.fingerprint_of(db, verified_files.PART), _pack_modules(project, db))
    state = (_stamps(project), sorted(rules.withdrawn_ids(project)), shared)
    return hashlib.sha256(ascii(state).encode()).hexdigest()


def _update(project: Project, db: sqlite3.Connection) -> None:
    stamps = _stamps(project)
    stored = dict(db.execute("SELECT path, stamp FROM nodes").fetchall())
    changed = {path for path, _ in stamps.items() ^ stored.items()}
    if stamps.keys() != stored.keys():
        # What a pointer or a link stands for depends on which other nodes exist.
        folders = {os.path.dirname(path) for path in stamps.keys() ^ stored.keys()}
        changed |= {path for path in stamps if os.path.dirname(path) in folders}
        changed |= {path for path in stamps if os.path.islink(project.path(path))}
    # New nodes past the first batch go in later: memory is bounded, and a kill loses little.
    later = sorted(changed - stored.keys())[_BATCH:]
    _replace(project, db, changed.difference(later), stamps)
    for start in range(0, len(later), _BATCH):
        _replace(project, db, set(later[start : start + _BATCH]), stamps)


def _replace(
    project: Project, db: sqlite3.Connection, changed: set[str], stamps: dict[str, str]
) -> None:
    read = {path: _read(project, path, stamps) for path in sorted(changed) if path in stamps}
    of_packs = _pack_modules(project, db)
    with index.writing(db):
        for path in changed.union(of_packs):
            db.execute("DELETE FROM nodes WHERE path = ?", (path,))
            db.execute("DELETE FROM module_nodes WHERE via = ?", (path,))
            db.execute("DELETE FROM glob_nodes WHERE path = ?", (path,))
            db.execute("DELETE FROM entries WHERE path = ?", (path,))
            db.execute("DELETE FROM secret_entries WHERE path = ?", (path,))
        for path, contents in read.items():
            _store(db, path, stamps[path], contents, contents.home or nodes.module_of_node(path))
        # These have no stamp above, so they are read every time.
        for path, module in of_packs.items():
            stamp = localfiles.stamp(project.path(path))
            _store(db, path, stamp, _read_of_pack(project, db, path, module), module)
        db.execute("UPDATE entries SET status = 'admitted' WHERE status = 'withdrawn'")
        db.executemany(
            "UPDATE entries SET status = 'withdrawn' WHERE id = ?",
            [(each,) for each in rules.withdrawn_ids(project)],
        )


def _read(project: Project, path: str, others: dict[str, str]) -> _Contents:
    from knowledge_graph.documents import blocks
    from knowledge_graph.entries import parser  # markdown-it loads slowly.

    is_local = rules.is_local(path)
    if is_local and local_files.is_foreign(project, path):
        return _Contents(problem=f"{path} came with the repository, so it is no local rule.")
    try:
        text = nodes.load(project, path).readable
        holder = path if is_local else nodes.followed(project, path, text)
        modules, globs = scopes.of_node(path, text)
    except UserError as error:
        return _Contents(problem=str(error))
    if nodes.is_blank(text):
        return _Contents()
    if holder != path and holder in others:
        return _Contents(holder, modules)
    found, module = (
        blocks.split(text),
        scopes.common_module(modules or [nodes.module_of_node(path)]),
    )
    entries = [(each.rule, each.source) for each in parser.rules_in(found, path, module)]
    home = "" if is_local else scopes.home(path, text)
    return _Contents(path, modules, parser.summary_of(found), text, "", entries, globs, home)


def _read_of_pack(project: Project, db: sqlite3.Connection, path: str, module: str) -> _Contents:
    """Like prose, a pack's rules are only ever read. One whose id is taken is left out."""
    from knowledge_graph.packs import contents

    pack, text = layout.split(path)[0], nodes.load(project, path).readable
    entries = [
        (replace(rule, origin="prose"), source)
        for rule, source in contents.rules_in(text, path, module, pack)
        if not select(db, "id = ?", rule.id)
    ]
    return _Contents(path, [module], f"Pack {pack}", text, entries=entries)


def _store(db: sqlite3.Connection, path: str, stamp: str, contents: _Contents, module: str) -> None:
    node = (module, stamp, contents.summary, contents.text, contents.problem)
    db.execute("INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?)", (path, *node))
    db.executemany(
        "INSERT INTO module_nodes VALUES (?, ?, ?)",
        [(module, contents.holder, path) for module in contents.modules],
    )
    if contents.globs:
        row = (path, scopes.reach(path, contents.globs), "\n".join(contents.globs))
        db.execute("INSERT INTO glob_nodes VALUES (?, ?, ?)", row)
    db.executemany(
        "INSERT OR IGNORE INTO entries VALUES (:id, :digest, :kind, :status, :section, :origin,"
        " :text, :module, :path, :line, :evidence, :meta, :source)",
        [_row(entry, source) for entry, source in contents.entries],
    )
    for entry, _ in contents.entries:
        if masking.mask(entry.text) != entry.text:
            db.execute("INSERT INTO secret_entries VALUES (?, ?)", (path, entry.id))


def _row(entry: Entry, source: str) -> dict[str, object]:
    stored = {"evidence": " ".join(entry.evidence), "meta": json.dumps(dict(entry.meta))}
    return vars(entry) | stored | {"digest": entry.digest, "source": source}


PART = index.Part(rules.PART_NAME, _SCHEMA, _fingerprint, _update, (verified_files.PART,))
