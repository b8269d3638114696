"""The text of a new or revised note, and what it must pass before it is stored."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import TextFile
from knowledge_graph.documents import frontmatter
from knowledge_graph.entries import checks
from knowledge_graph.entries.candidates import Candidate, Sighting
from knowledge_graph.notes import parser
from knowledge_graph.notes.model import MAX_BYTES, MAX_TITLE_LENGTH, Note, category_named, new_id
from knowledge_graph.runtime.project import Project

# By front-matter key. An empty value removes its key.
Fields = Mapping[str, object]

_URL = re.compile(r"https?://\S+")


def new(title: str, text: str, fields: Fields, category: str = "", personal: bool = False) -> Note:
    """A note that is not stored yet. Front matter that `text` has is kept, under `fields`."""
    title = one_line(title)
    given = parser.parse(TextFile(text).readable, "The note", "", personal)
    category = category_named(category) if category else given.category
    blank = replace(given, path="", category=category)
    identity = {"id": new_id(title, category, personal), "title": title}
    return revised(replace(blank, id=identity["id"]), {**identity, **fields}, given.body)


def revised(note: Note, fields: Fields, body: str | None = None) -> Note:
    """`note` with these fields, and this body if one is given. Its id and place stay."""
    front = frontmatter.changed(note.front, fields, note.path or "The note")
    if body is not None:
        body = TextFile(body).readable.strip("\n").rstrip()
    return reread(
        note, frontmatter.join(front, note.body if body is None else body and f"{body}\n")
    )


def reread(note: Note, text: str) -> Note:
    """`note` as it would be with `text` in its file."""
    _check_size(text)
    name = f"{note.category}/{note.path.rpartition('/')[2] or note.id}"
    found = parser.parse(text, note.path or "The note", name, note.personal)
    return replace(found, id=note.id, path=note.path)


def as_candidate(note: Note, sightings: tuple[Sighting, ...], replaces: str = "") -> Candidate:
    entry = replace(note.entry, meta={**note.entry.meta, "front": note.front})
    return Candidate(entry, sightings, replaces=replaces)


def of_candidate(candidate: Candidate) -> Note:
    """Checked again, as a candidate's file may have come with a clone."""
    entry = candidate.entry
    checks.check_id(entry.id)
    title, _, body = entry.text.partition("\n\n")
    category = category_named(entry.meta.get("category") or "notes")
    front, personal = entry.meta.get("front", ""), bool(entry.meta.get("personal"))
    blank = Note(entry.id, title, front, "", category=category, personal=personal)
    named = {"id": entry.id, "title": one_line(title)}
    origin = {"origin": "" if entry.origin == "stated" else entry.origin}
    note = revised(blank, named | origin, body)
    check(note)
    return replace(note, status="candidate")


def text_of(note: Note) -> str:
    return frontmatter.join(note.front, note.body)


def one_line(title: str) -> str:
    title = checks.one_line(title)
    if not any(map(str.isalnum, title)):
        raise UserError("The note's title has no words. Nothing was saved.")
    if len(title) > MAX_TITLE_LENGTH:
        raise UserError(
            f"The title has {len(title)} characters, and the limit is {MAX_TITLE_LENGTH}. "
            "Nothing was saved: put the rest in the body."
        )
    return title


def check(note: Note) -> None:
    if "\0" in note.body:
        raise UserError("The note is not text. Nothing was saved.")
    checks.refuse_secret(text_of(note), "The note")


def fields(
    project: Project,
    title: str | None = None,
    tags: Sequence[str] = (),
    applies_when: str | None = None,
    paths: Sequence[str] = (),
    evidence: Sequence[str] = (),
    evergreen: bool | None = None,
) -> Fields:
    """The front matter that these set. Evidence is a URL, or a commit that git knows."""
    links = [each for each in evidence if _URL.fullmatch(each)]
    commits = checks.commits(project, [each for each in evidence if each not in links])
    found = {
        "title": None if title is None else one_line(title),
        "tags": parser.tags_of(",".join(tags)) or None,
        "applies-when": applies_when and checks.one_line(applies_when),
        "paths": list(paths) or None,
        "evidence": [*commits, *links] or None,
        "evergreen": evergreen,
    }
    return {key: value for key, value in found.items() if value is not None}


def _check_size(text: str) -> None:
    if len(text.encode("utf-8", "replace")) > MAX_BYTES:
        raise UserError(
            f"The note is larger than the limit of {MAX_BYTES / 1e6:g} MB. "
            "Nothing was saved: split it."
        )
