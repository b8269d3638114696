"""Prose in any light markup, cut into pieces of a size to cite.

`blocks` is exact, and too slow for all of a repository's documentation.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_FULL_WORDS = 40
_MAX_LINES = 25
_TITLE = re.compile(r"(?:#{1,6}|={1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"([-=~^*+#])\1{2,}\s*")
_BULLET = re.compile(r" ?(?:[-*+o]|\d{1,3}[.)])\s")
_LINK_TARGET = re.compile(r"\s*(?:\[[^\]]+\]:|\.\. _[^:]+:)\s*\S*\s*")
_FENCES = ("```", "~~~")


@dataclass
class Paragraph:
    line: int  # its first, counted from 1
    lines: list[str]
    heading: str

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def end(self) -> int:
        """Its last line."""
        return self.line + len(self.lines) - 1


def split(text: str) -> Iterator[Paragraph]:
    """Each paragraph and each item of a list. Fenced code and links' targets are left out."""
    lines = text.split("\n")
    heading, is_fenced = "", False
    current: Paragraph | None = None
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        is_fence = line.lstrip().startswith(_FENCES) and not _is_underline(line, lines, number)
        is_fenced ^= is_fence
        is_text = not (is_fenced or is_fence or _is_filler(line))
        if is_text and (title := _title(line, following, starts=current is None)):
            heading, is_text = title, False
        if current and (not is_text or _BULLET.match(line) or len(current.lines) == _MAX_LINES):
            yield current
            current = None
        if is_text:
            current = current or Paragraph(number, [], heading)
            current.lines.append(line)
    if current:
        yield current


def joined(paragraphs: Iterator[Paragraph]) -> Iterator[Paragraph]:
    """With each short paragraph run into the next, where that follows closely under its heading."""
    current = None
    for each in paragraphs:
        if current and _takes(current, each):
            current.lines += [""] * (each.line - current.end - 1) + each.lines
            continue
        if current:
            yield current
        current = each
    if current:
        yield current


def _takes(first: Paragraph, second: Paragraph) -> bool:
    is_close = first.heading == second.heading and second.line - first.end <= 2
    return is_close and len(first.text.split()) < _FULL_WORDS


def _is_filler(line: str) -> bool:
    return not line.strip() or bool(_UNDERLINE.fullmatch(line) or _LINK_TARGET.fullmatch(line))


def _is_underline(line: str, lines: list[str], number: int) -> bool:
    """Tildes underline a title in reStructuredText, and open code in Markdown."""
    above = lines[number - 2].strip() if number > 1 else ""
    return line.startswith("~~~~") and 0 < len(above) <= len(line)


def _title(line: str, following: str, starts: bool) -> str:
    if marked := _TITLE.match(line):
        return marked[1].strip("#= \t")
    return line.strip() if starts and _UNDERLINE.fullmatch(following) else ""
