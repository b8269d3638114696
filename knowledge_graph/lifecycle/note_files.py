"""What a ledger does with a note: its file is staged, and saved along with any rules."""

import os
from dataclasses import replace
from datetime import date

from knowledge_graph.catalog.note_catalog import Catalog
from knowledge_graph.catalog.shelf import Shelf
from knowledge_graph.core import user
from knowledge_graph.core.changes import Change
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import frontmatter
from knowledge_graph.entries import candidates, similar
from knowledge_graph.entries.candidates import Candidate
from knowledge_graph.entries.model import Entry
from knowledge_graph.lifecycle.ledger import Ledger, withdrawn_message
from knowledge_graph.notes import writing
from knowledge_graph.notes.model import MAX_BYTES, Note
from knowledge_graph.packs import layout
from knowledge_graph.runtime.knowledge import notes
from knowledge_graph.runtime.search import retrieval
from knowledge_graph.runtime.text import masking

_COMPARED_LENGTH = 4000


def admit(book: Ledger, candidate: Candidate) -> Entry:
    note = writing.of_candidate(candidate)
    book.drop(note.id)
    if not candidate.replaces:
        return (book.notes.get(note.id) or add(book, note)).entry
    old = own(book.notes.named(candidate.replaces))
    new = writing.revised(replace(note, id=old.id, path=old.path), {"id": old.id})
    return revise(book, old, new).entry


def add(book: Ledger, note: Note) -> Note:
    signed = {"by": note.by or book.person} | ({} if note.time else {"date": date.today()})
    note = writing.revised(note, signed)
    writing.check(note)
    note = replace(note, path=_free_path(book, note))
    book.draft.stage(Change(note.path, None, writing.text_of(note).encode()))
    _log(book, "admitted", note)
    return note


def revise(book: Ledger, old: Note, new: Note) -> Note:
    """The file keeps its name, so that links to it hold, and its encoding and line endings."""
    if new.body != old.body:
        new = writing.revised(new, {"updated": date.today()})
    writing.check(new)
    file = _shelf(book, old).file(old.path)
    text = writing.text_of(new)
    if new.body == old.body:
        # Bytes that are not UTF-8, and mixed line endings, stay as they were.
        lines = file.text.encode("utf-8", "surrogateescape").splitlines(keepends=True)
        body = b"".join(lines[old.line - 1 :]).decode("utf-8", "surrogateescape")
        data = file.encode(frontmatter.join(new.front, "").replace("\n", file.newline) + body)
    else:
        data = file.encode(text.replace("\n", file.newline))
    if len(data) > MAX_BYTES:
        data = text.encode()  # Only its encoding made it too large to read.
    if new.category == old.category:
        book.draft.stage(Change(old.path, file.encode(file.text), data))
    else:
        new = replace(new, path=_free_path(book, new))
        book.draft.stage(Change(new.path, None, data))
        remove(book, old)
    _log(book, "revised", new)
    return new


def remove(book: Ledger, note: Note) -> None:
    if os.path.islink(book.project.path(note.path)):
        raise UserError(f"{note.path} is a link. Nothing was changed: remove it yourself.")
    file = _shelf(book, note).file(note.path)
    book.draft.stage(Change(note.path, file.encode(file.text), None))


def withdraw(book: Ledger, note_id: str, reason: str) -> Entry | None:
    """None if there is no such note. Nothing of a personal one enters the project."""
    stored = book.notes.get(note_id)
    waiting = None if stored else candidates.load(book.project, note_id)
    if stored and stored.personal:
        return revise(book, stored, writing.revised(stored, {"withdrawn": reason})).entry
    if waiting and waiting.entry.meta.get("personal"):
        book.drop(note_id)
        return add(
            book, writing.revised(writing.of_candidate(waiting), {"withdrawn": reason})
        ).entry
    if not stored:
        return None
    if stored.origin == "prose":
        return book.withdraw(replace(stored.entry, text=stored.title), reason)
    remove(book, stored)
    return book.withdraw(replace(stored.entry, text=masking.mask(stored.entry.text)), reason)


def refuse_withdrawn(book: Ledger, note_id: str) -> None:
    book.refuse_withdrawn(note_id)
    if (note := book.notes.get(note_id)) and note.status == "withdrawn":
        raise UserError(withdrawn_message(note.entry))


def own(note: Note) -> Note:
    """`note`, unless it is a decision record or a pack's, which we only read."""
    layout.refuse_change(note.id, note.path)
    if note.origin == "prose":
        raise UserError(f"{note.path} is your own record, so it was left alone: change it there.")
    return note


def alike(book: Ledger, entry: Entry, ignoring: str = "") -> list[similar.Resemblance]:
    """The notes that `entry` repeats or contradicts, each with only its title as its text."""
    near = [note.entry for note in _nearest(book.notes, entry.text[:_COMPARED_LENGTH])]
    waiting = (each.entry for each in candidates.load_all(book.project))
    known = (*near, *waiting, *book.withdrawn.values())
    others = [_opening(each) for each in known if each.kind == "note" and each.id != ignoring]
    found = similar.report(_opening(entry), others)
    seen = {entry.id, *(each["id"] for each in found)}
    namesakes = (e for e in others if e.id not in seen and e.headline == entry.headline)
    found += [{**each.as_json(), "relation": "duplicate"} for each in namesakes]
    return [each | {"text": each["text"].partition("\n")[0]} for each in found]


def _nearest(catalog: Catalog, text: str) -> list[Note]:
    hits = retrieval.find(catalog.stores, text, 6, [["kind:note"]])
    return [note for hit in hits if (note := catalog.get(hit.key))]


def _opening(entry: Entry) -> Entry:
    return replace(entry, text=entry.text[:_COMPARED_LENGTH])


def _shelf(book: Ledger, note: Note) -> Shelf:
    return Shelf(book.project, book.db, note.personal)


def _free_path(book: Ledger, note: Note) -> str:
    if note.personal:
        user.data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        os.makedirs(notes.personal_folder(), mode=0o700, exist_ok=True)
    return _shelf(book, note).free_path(note, book.draft.staged)


def _log(book: Ledger, action: str, note: Note) -> None:
    if not note.personal:
        book.record(action, replace(note.entry, text=note.title))
