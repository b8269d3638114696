"""Reading one thing in full: the node above a path, or whatever a hit's id names."""

import os
import re
import sqlite3
from contextlib import suppress
from contextvars import ContextVar
from typing import cast

from knowledge_graph.catalog import note_catalog, rule_index, rules_in_force
from knowledge_graph.catalog.shelf import ENDINGS
from knowledge_graph.core import files, index
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import local_files, nodes, references
from knowledge_graph.notes import writing
from knowledge_graph.packs import layout
from knowledge_graph.runtime import events
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import ROOT_MODULE, Project, lineage
from knowledge_graph.search import conversations, repository_reports, skill_source
from knowledge_graph.search.answers import Reading

_OUR_COMMENT = re.compile(r"[ \t]*<!-- kg .*-->[ \t]*")
_is_logged = ContextVar("is_logged", default=True)


def by_id(project: Project, name: str) -> Reading | None:
    """The rule or skill with this id."""
    with index.current(project, rule_index.PART, skill_source.PART) as db:
        if entries := rule_index.select(db, "id = ?", name):
            entry = entries[0]
            _note_opened(project, entry.path, {entry.id: entry.digest})
            fields = ("id", "kind", "status", "section", "module", "path", "line", "evidence")
            return cast(Reading, {field: getattr(entry, field) for field in (*fields, "text")})
    # The index may have come with a clone, so it does not get to name a file outside the project.
    if name not in skill_source.stamps():
        return None
    _note_opened(project, name, {})
    return {
        "id": name,
        "kind": "skill",
        "path": name,
        "line": 1,
        "text": files.read_text(name).readable,
    }


def note(project: Project, name: str) -> Reading | None:
    """The note or candidate note with this id or path, front matter and all."""
    with note_catalog.opened(project) as notes:
        found = notes.get(name) or notes.at(name) or notes.waiting(name)
    if not found:
        return None
    if found.path:
        _note_opened(project, found.path, {found.id: found.entry.digest})
    whole = {"text": writing.text_of(found), "path": found.path or found.id, "line": 1}
    return cast(Reading, {**found.as_json(), **whole})


def node(project: Project, path: str, names: tuple[str, ...] = rules.NODE_NAMES) -> Reading | None:
    """The node of a file or folder, or else the nearest above it. `also` lists others that apply.

    Lines keep their numbers: our comments and withdrawn or superseded rules become empty lines.
    """
    asked = nodes.resolve(project, path.replace("\\", "/") or ROOT_MODULE)
    if asked == "root" and not os.path.exists(project.path(asked)):
        asked = ROOT_MODULE
    found = _of_pack(project, asked) or nodes.nearest(project, asked, names)
    if not found:
        return None
    with index.current(project, rule_index.PART) as db:
        text = _as_served(db, found, rules.retired_ids(project))
        applying = rules_in_force.nodes_over(db, asked)
    # Codex follows no `@` link, and Claude Code none that starts from the root.
    applying += filter(None, references.targets(project, found.path, text).values())
    _note_opened(project, found.path, {})
    return {
        "id": found.path,
        "kind": "node",
        "path": found.path,
        "line": 1,
        "module": found.module,
        "text": text,
        "notice": f"{_nearest(project, asked, found)}\n{_local_rules(project, asked)}".strip(),
        "also": [e for e in dict.fromkeys(applying) if e != found.path and not rules.is_local(e)],
    }


def read(project: Project, name: str) -> Reading:
    """What `name` stands for as an id, or else as a path."""
    exists = project.relative(name) is not None and os.path.lexists(project.path(name))
    found = None if exists else by_id(project, name)
    # A project may have a folder called `session`.
    if not found and not os.path.lexists(project.path(name.partition("/")[0])):
        found = conversations.read(project, name)
    if not found and (not exists or name.lower().endswith(ENDINGS)):
        found = note(project, name)
    if not found and not exists:
        found = repository_reports.read(project, name)
    if not found and not exists:
        _refuse_unused(project, name)
    found = found or node(project, name)
    if not found and exists:
        # Agents are told to ask before every edit, and having no rule is no fault of theirs.
        own = _local_rules(project, nodes.resolve(project, name))
        notice = own or f"No node covers {name}: nothing is written down for it."
        return {"id": "", "kind": "none", "path": "", "line": 0, "text": "", "notice": notice}
    if not found:
        raise UserError(f"No node covers {name}, and no entry has that id. `kg query` searches.")
    return found


def look(project: Project, name: str) -> Reading:
    """Like `read`, for a person: it is not counted as an agent's use."""
    token = _is_logged.set(False)
    try:
        return read(project, name)
    finally:
        _is_logged.reset(token)


def _refuse_unused(project: Project, entry_id: str) -> None:
    """Its words are not given, as an agent would follow them."""
    if entry_id in rules.withdrawn_ids(project):
        raise UserError(f"{entry_id} was withdrawn. `kg why {entry_id}` gives the reason.")
    if entry_id in rules.waiting(project):
        raise UserError(f"{entry_id} is a candidate, not yet in use. `kg why {entry_id}` shows it.")


def compact(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n")


def _of_pack(project: Project, path: str) -> nodes.Node | None:
    """From the index, which has only the text that was verified and is trusted."""
    if not layout.split(path)[0]:
        return None
    with index.current(project, rule_index.PART) as db:
        row = db.execute("SELECT path, module, text FROM nodes WHERE path = ?", (path,)).fetchone()
    return nodes.Node(*row) if row else None


def _local_rules(project: Project, path: str) -> str:
    """Those that apply there, under a heading. They lie in no node that could be read."""
    if not local_files.paths(project):
        return ""
    with index.current(project, rule_index.PART) as db:
        applying = rules.of_modules(project, db, lineage(path))
    lines = [f"- {r.text} [local rule {r.id}]" for r in applying if rules.is_local(r.path)]
    return "\n".join(["The user's own rules here:", *lines]) if lines else ""


def _nearest(project: Project, asked: str, found: nodes.Node) -> str:
    if asked in (found.module, found.path, *nodes.in_module(project, found.module)):
        return ""
    lacks = "has no node of its own" if os.path.exists(project.path(asked)) else "does not exist"
    return f"{asked} {lacks}; the nearest node above it is {found.path}."


def _as_served(db: sqlite3.Connection, found: nodes.Node, retired: set[str]) -> str:
    lines = ["" if _OUR_COMMENT.fullmatch(line) else line for line in found.text.split("\n")]
    held = db.execute("SELECT id, line, source FROM entries WHERE path = ?", (found.path,))
    for line, source in [row[1:] for row in held if row[0] in retired]:
        before, rest = lines[: line - 1], "\n".join(lines[line - 1 :])
        wrapped = r"(?:[-*+] )?" + r"[\s>]+".join(map(re.escape, source.split()))
        emptied = re.sub(wrapped, lambda match: "\n" * match[0].count("\n"), rest, count=1)
        lines = before + emptied.split("\n")
    return "\n".join(lines)


def _note_opened(project: Project, path: str, ids: dict[str, str]) -> None:
    if _is_logged.get() and not project.is_paused():
        with suppress(OSError):
            events.append(project, [events.new(events.OPENED, path, ids=ids)])
