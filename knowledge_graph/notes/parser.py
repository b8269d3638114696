"""From a file's text to a note, however it was written: by us, by hand or in Obsidian."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, get_args

from knowledge_graph.core import dates
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import frontmatter
from knowledge_graph.documents.frontmatter import list_of, text_of
from knowledge_graph.entries.markup import AGENT, CODE_SPAN, WORDED_BY
from knowledge_graph.entries.model import ID_FORM, Origin
from knowledge_graph.notes.model import MAX_TITLE_LENGTH, Note, known_category, new_id
from knowledge_graph.runtime import formats

VERSION = 1

_HEADING = re.compile(r"#{1,6}[ \t\xa0\u3000]+(.*)")
_TITLE = re.compile(r"\s*(?:#[ \t\xa0\u3000]+(.+)|(.+)\n=+$)", re.M)
_FENCE = re.compile(r"[ \t]*(```|~~~)")
_INLINE_TAG = re.compile(r"(?<!\S)#(?![0-9a-fA-F]{6}\b)([^\W\d][\w/-]*)")
DATE_KEYS = ("updated", "modified", "date", "created")
_DATE_LINE = re.compile(r"^[-*_ ]*date[*_: ]+(.{8,40})", re.I | re.M)
_STATUS_LINE = re.compile(r"^[-*_# ]*status[*_:\s]+(.*)", re.I | re.M)
_NO_LONGER = re.compile(r"\W*(?:super[sc]eded|deprecated|rejected|obsolete)", re.I)
_MAX_ITEMS = 100
_ITEM_LENGTH = 300
_HEADER_LENGTH = 1000
_PASSAGE_LENGTH = 600
_ORIGINS = get_args(Origin)


class Paragraph(NamedTuple):
    text: str
    line: int
    heading: str
    is_code: bool


def parse(text: str, path: str, name: str, personal: bool = False) -> Note:
    """The note in `text`, which has `\\n` endings. `name` is its place in the folder of notes.

    Raises UserError, naming `path`, if the front matter is broken.
    """
    front, body = frontmatter.split(text, path)
    fields = frontmatter.fields(front, path)
    if formats.is_newer(fields, VERSION, "kg-version"):
        raise UserError(str(formats.NewerFormatError(path)))
    given, origin = text_of(fields.get("id")), text_of(fields.get("origin"))
    reason = text_of(fields.get("withdrawn"))
    status = text_of(fields.get("status")) or _first(_STATUS_LINE, body)
    return Note(
        id=given if ID_FORM.fullmatch(given) else id_by_name(name, personal),
        title=(text_of(fields.get("title")) or _title(body) or _stem(name))[:MAX_TITLE_LENGTH],
        front=front,
        body=body,
        path=path,
        line=text.count("\n", 0, len(text) - len(body)) + 1,
        category=_category(name, fields),
        personal=personal,
        tags=_bounded([*tags_of(fields.get("tags")), *_inline_tags(body)]),
        aliases=list_of(fields.get("aliases")),
        applies_when=text_of(fields.get("applies-when")),
        paths=_bounded(
            posixpath.normpath(p.replace("\\", "/")) for p in list_of(fields.get("paths"))
        ),
        evidence=_bounded(list_of(fields.get("evidence"))),
        evergreen=text_of(fields.get("evergreen")).lower() in ("true", "yes", "on", "1"),
        time=_time(fields, body),
        origin=next((o for o in _ORIGINS if o == origin and o != "prose"), "stated"),
        by=text_of(fields.get("by")),
        worded=AGENT if text_of(fields.get(WORDED_BY)) == AGENT else "",
        status="withdrawn" if reason else "admitted",
        reason=reason,
        superseded=bool(_NO_LONGER.match(status)),
    )


def id_by_name(name: str, personal: bool) -> str:
    """The id of a file that states none, or one that another file has."""
    return new_id(_stem(name), name, personal)


def tags_of(value: object) -> tuple[str, ...]:
    """Tags as Obsidian has them: without `#` or spaces, and the same in any letter case."""
    tags = (each.lstrip("#").lower().replace(" ", "-") for each in list_of(value, r",\s"))
    return tuple(dict.fromkeys(filter(None, tags)))


def paragraphs(body: str, first_line: int = 1) -> Iterator[Paragraph]:
    """The body in pieces that can be cited. A long paragraph is cut between its lines.

    A Markdown parser would take most of the time that indexing a large vault does.
    """
    heading, fence, size = "", "", 0
    held: list[str] = []
    for number, line in enumerate([*body.split("\n"), ""], first_line):
        mark = found[1] if (found := _FENCE.match(line)) and fence in ("", found[1]) else ""
        title = None if fence else _HEADING.match(line)
        is_break = mark or title or not line.strip()
        if held and (is_break or size > _PASSAGE_LENGTH):
            yield Paragraph("\n".join(held), number - len(held), heading, bool(fence))
            held, size = [], 0
        if mark:
            fence = "" if fence else mark
        elif title:
            heading = title[1].strip("# ")[:MAX_TITLE_LENGTH]
        elif not is_break:
            held.append(line)
            size += len(line)


def _bounded(items: Iterable[str]) -> tuple[str, ...]:
    """Every passage is indexed with each tag and path, so a small file could fill the disk."""
    return tuple(dict.fromkeys(item for item in items if len(item) <= _ITEM_LENGTH))[:_MAX_ITEMS]


def _stem(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0]


def _title(body: str) -> str:
    found = _TITLE.match(body[:_HEADER_LENGTH])
    return " ".join((found[1] or found[2]).split()) if found else ""


def _category(name: str, fields: Mapping[str, Any]) -> str:
    """The folder decides, so that moving a file by hand changes its category."""
    stated = (text_of(fields.get(key)) for key in ("category", "type"))
    return next(filter(None, map(known_category, [name.partition("/")[0], *stated])), "notes")


def _inline_tags(body: str) -> Iterator[str]:
    if _INLINE_TAG.search(body):
        for each in paragraphs(body):
            if not each.is_code:
                yield from map(str.lower, _INLINE_TAG.findall(CODE_SPAN.sub("", each.text)))


def _first(pattern: re.Pattern[str], body: str) -> str:
    found = pattern.search(body, 0, _HEADER_LENGTH)
    return found[1] if found else ""


def _time(fields: Mapping[str, Any], body: str) -> float:
    stated = " ".join(text_of(fields.get(key)) for key in DATE_KEYS).strip()
    return dates.latest_in((stated or _first(_DATE_LINE, body))[:_HEADER_LENGTH])
