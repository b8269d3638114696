"""Which notes belong in the brief, and the line that each has there."""

import re
from collections.abc import Sequence

from knowledge_graph.notes import parser
from knowledge_graph.notes.model import Note
from knowledge_graph.notes.parser import Paragraph
from knowledge_graph.runtime.text import tokens

_IDENTITY_TAGS = frozenset({"identity", "me", "preference", "preferences"})
_GOTCHA_TAGS = frozenset({"gotcha", "gotchas", "pitfall", "pitfalls"})
_ABOUT_ONESELF = re.compile(
    r"\b(?:prefer(?:s|red|ences?)?|identity|about me|who (?:i am|am i)|call me|my (?:name|role))\b"
    r"|^(?:me$|i(?: am|['’]m| like| want| work| always| never)\b)|偏好|关于我|我是|我喜欢",
    re.I,
)
_OUTCOME = re.compile(r"decision(?: outcome)?|summary|tl;dr", re.I)
_HEADER = re.compile(r"[-*_ ]*(?:status|date|deciders|authors?)[*_]*:|<!--|=+$", re.I)
_IDENTITY_TOKENS = 120
_LINE_TOKENS = 45


def place(note: Note) -> tuple[str, str]:
    """Its section and its line; both empty for a note that waits to be asked for."""
    section = _section(note)
    if not section:
        return "", ""
    if section == "identity":
        text, budget = note.body[:2000], _IDENTITY_TOKENS
    else:
        found = gist(list(parser.paragraphs(note.body)))
        text, budget = found.text if found else "", _LINE_TOKENS
    text = text.strip().removeprefix(f"# {note.title}")
    return section, tokens.shorten(f"{note.title}: {text}" if text else note.title, budget)


def gist(found: Sequence[Paragraph]) -> Paragraph | None:
    """What was decided, or else the first paragraph that is more than a status or a date."""
    prose = [p for p in found if not (p.is_code or p.heading == "Status" or _HEADER.match(p.text))]
    return next((p for p in prose if _OUTCOME.fullmatch(p.heading)), prose[0] if prose else None)


def _section(note: Note) -> str:
    if note.superseded:
        return ""
    # A personal note is read in every project, so only what is said of its writer may open each.
    if note.personal:
        says_so = any(map(_ABOUT_ONESELF.search, (note.title, note.body.lstrip()[:40])))
        return "identity" if says_so or _IDENTITY_TAGS.intersection(note.tags) else ""
    if _GOTCHA_TAGS.intersection(note.tags):
        return "gotchas"
    return "decisions" if note.category == "decisions" else ""
