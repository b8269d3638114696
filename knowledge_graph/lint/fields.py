"""What a note's front matter seems to say, but is not read as saying."""

import re
from collections.abc import Iterator

from knowledge_graph.core import dates, yamlio
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import frontmatter
from knowledge_graph.lint.page import Finding, Page
from knowledge_graph.notes import parser

_FIELD = re.compile(r"([\w -]+):(.*)")
_WORDED = ("title", "tags", "aliases", "applies-when")
_TAKEN_FOR_A_COMMENT = re.compile(r"""\s*+(?!["'\[])[^#]*+(?<=\s)(#\w+)""")
# A note pasted from a chat may still be in its code fence, or bring front matter of its own.
_BEFORE_STRAY = re.compile(r"\s*+(?:(?P<fence>```|~~~).*\n\s*+)?(?=---)")


def misread(page: Page) -> Iterator[Finding]:
    """`page` is a note that can be read."""
    front, body = frontmatter.split(page.text, page.path)
    first = page.text.count("\n", 0, len(page.text) - len(body) - 1) - front.count("\n") + 1
    values = frontmatter.fields(front, page.path)
    for line, message in yamlio.slips(front, first):
        yield Finding(page.path, line, "broken", message)
    for line, field in enumerate(map(_FIELD.match, front.split("\n")), first):
        key = yamlio.key_spelled(field[1]) if field else ""
        if field and (message := _lost(key, field[2], frontmatter.text_of(values.get(key)))):
            yield Finding(page.path, line, "broken", message)
    yield from _stray(page, front, body)


def _stray(page: Page, front: str, body: str) -> Iterator[Finding]:
    found = _BEFORE_STRAY.match(body)
    # Below real front matter, a fenced one is an example.
    if not found or (front and found["fence"]) or not _opens_a_note(body[found.end() :]):
        return
    line = page.text.count("\n", 0, len(page.text) - len(body) + found.end()) + 1
    remedy = f"delete the {found['fence']} lines around it" if found["fence"] else "merge the two"
    yield Finding(page.path, line, "broken", f"This front matter is read as text: {remedy}")


def _opens_a_note(text: str) -> bool:
    """Whether `text` starts with whole front matter that has a field of ours."""
    try:
        keys = frontmatter.fields(frontmatter.split(text, "")[0], "")
    except UserError:
        return False
    return any(key in keys for key in _WORDED)


def _lost(key: str, typed: str, read: str) -> str:
    if key in _WORDED and (mark := _TAKEN_FOR_A_COMMENT.match(typed)) and mark[1] not in read:
        return f"YAML takes {mark[1]} for a comment: put the value in quotes"
    if key in parser.DATE_KEYS and read and not dates.latest_in(read):
        return f"{read[:40]} is ambiguous or no date, so it is not read: write it as YYYY-MM-DD"
    return ""
