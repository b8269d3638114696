"""Adding, editing, tagging and deleting notes. Each returns its JSON report.

They are admitted and withdrawn like any entry, by `entries.lifecycle`.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NotRequired, TypedDict, cast

from knowledge_graph import snapshots
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import frontmatter
from knowledge_graph.entries import candidates
from knowledge_graph.entries.candidates import Sighting
from knowledge_graph.entries.markup import WORDED_BY
from knowledge_graph.lifecycle import ledger, note_files
from knowledge_graph.lifecycle.entry_messages import Saved
from knowledge_graph.lifecycle.ledger import Ledger
from knowledge_graph.notes import briefing, parser, writing
from knowledge_graph.notes.model import Note, NoteJson, NoteSummary, category_named, new_id
from knowledge_graph.notes.writing import Fields
from knowledge_graph.runtime.project import Project


class SavedNote(Saved, NoteJson):
    brief: str  # the section of the brief that it belongs in, if any


class Changed(TypedDict):
    notes: list[NoteSummary]
    dry_run: bool
    snapshot: NotRequired[str | None]


def add(
    project: Project,
    title: str,
    body: str,
    fields: Fields | None = None,
    *,
    category: str = "",
    personal: bool = False,
    candidate: bool = False,
) -> SavedNote:
    """Save a note: admitted, or else as a candidate. It never replaces one of the same title."""
    note = writing.new(title, body, fields or {}, category, personal)
    writing.check(note)
    with ledger.opened(project) as book:
        while (taken := _holder(book, note.id)) and taken != note.entry.text:
            free = new_id(note.title, note.id)
            note = writing.revised(replace(note, id=free), {"id": free})
        note_files.refuse_withdrawn(book, note.id)
        if same := book.notes.get(note.id):
            # The same words stay their author's.
            merged = writing.revised(same, {**(fields or {}), WORDED_BY: same.worded})
            return _saved(book, same, same if candidate or same.origin == "prose" else merged)
        if candidate:
            return _proposed(book, note)
        book.drop(note.id)
        return _reported(book, note_files.add(book, note))


def edit(
    project: Project,
    name: str,
    fields: Fields | None = None,
    body: str | None = None,
    *,
    category: str = "",
    candidate: bool = False,
    private: bool = False,
) -> SavedNote:
    """Change a note or a candidate. What is `private` is refused by any but a personal note."""
    with ledger.opened(project) as book:
        old = book.notes.waiting(name) or note_files.own(book.notes.named(name))
        note_files.refuse_withdrawn(book, old.id)
        if private and not old.personal:
            raise UserError(
                f"{old.id} is the project's note, not a personal one. Nothing was saved."
            )
        new = replace(old, category=category_named(category or old.category))
        new = _with_body(new, fields or {}, body)
        if old.status == "candidate" and (waiting := candidates.load(project, old.id)):
            return _proposed(book, new, waiting.replaces)
        if candidate:
            return _proposed(book, replace(new, id=new_id(old.title, old.id, "revised")), old.id)
        return _saved(book, old, new)


def tag(
    project: Project,
    names: Sequence[str],
    added: Sequence[str] = (),
    removed: Sequence[str] = (),
    dry_run: bool = False,
) -> Changed:
    """Change the tags in the front matter of all these notes, or of none."""
    unwanted = parser.tags_of(",".join(removed))
    wanted = parser.tags_of(",".join(added))
    with ledger.opened(project) as book:
        changed = []
        for note in _named(book, names):
            had = parser.tags_of(frontmatter.fields(note.front, note.path).get("tags"))
            tags = tuple(t for t in parser.tags_of([*had, *wanted]) if t not in unwanted)
            if tags != had:
                changed.append(note_files.revise(book, note, writing.revised(note, {"tags": tags})))
        return _carried_out(book, changed, dry_run)


def delete(project: Project, names: Sequence[str], dry_run: bool = False) -> Changed:
    """Remove all these notes' files, or none. Unlike a withdrawal, it leaves no record."""
    with ledger.opened(project) as book:
        found = _named(book, names)
        for note in found:
            note_files.remove(book, note)
        snapshot = None
        if found and not dry_run:
            gone = dict.fromkeys(project.path(note.path) for note in found)
            what = found[0].id if len(found) == 1 else f"{len(found):,} notes"
            snapshot = snapshots.create(project, f"before deleting {what}", gone)["id"]
        return {**_carried_out(book, found, dry_run), "snapshot": snapshot}


def _named(book: Ledger, names: Sequence[str]) -> list[Note]:
    return list({note.id: note_files.own(note) for note in map(book.notes.named, names)}.values())


def _carried_out(book: Ledger, notes: list[Note], dry_run: bool) -> Changed:
    if not dry_run:
        book.save()
    listed = [
        NoteSummary(id=e.id, title=e.title, path=e.path, tags=e.tags, personal=e.personal)
        for e in notes
    ]
    return {"notes": listed, "dry_run": dry_run}


def _with_body(note: Note, fields: Fields, body: str | None) -> Note:
    """A body that comes with front matter, as `kg note read` prints it, replaces the whole."""
    if body is not None and frontmatter.split(body, "The note")[0]:
        note, body = writing.reread(note, body), None
    return writing.revised(note, fields, body)


def _holder(book: Ledger, note_id: str) -> str:
    """The text of the note or candidate that has this id."""
    found = book.notes.get(note_id) or candidates.load(book.project, note_id)
    return found.entry.text if found else ""


def _proposed(book: Ledger, note: Note, replaces: str = "") -> SavedNote:
    note = replace(note, origin="conversation", status="candidate", path="")
    book.propose(writing.as_candidate(note, (Sighting(int(time.time())),), replaces))
    return _reported(book, note, replaces)


def _saved(book: Ledger, old: Note, new: Note) -> SavedNote:
    if (writing.text_of(new), new.category) == (writing.text_of(old), old.category):
        return _reported(book, old) | {"unchanged": True}
    if "id" not in frontmatter.fields(new.front, new.path):
        new = writing.revised(new, {"id": new.id})  # So that it survives a move.
    return _reported(book, note_files.revise(book, old, new))


def _reported(book: Ledger, note: Note, ignoring: str = "") -> SavedNote:
    related = note_files.alike(book, note.entry, ignoring)
    book.save()
    described = {"similar": related, "unchanged": False, "brief": briefing.place(note)[0]}
    return cast(SavedNote, {**note.entry.as_json(), **note.as_json(), **described, "line": 0})
