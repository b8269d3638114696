"""The lines that `FILE:LINE`, `FILE:LINE-LINE` and `FILE#symbol` name."""

import difflib
import os
import re
from dataclasses import dataclass

from knowledge_graph.core import files
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.phrases import counted
from knowledge_graph.freshness import lexing, outline
from knowledge_graph.runtime.guard import hunks
from knowledge_graph.runtime.project import Project

MAX_LINES = 2000

# Also as compilers write it, with a column, and as GitHub does: `#L3-L9`.
_LINES = re.compile(r"(.+?)(?::|#L)(\d{1,12})(?:[-–,]L?(\d{1,12})|:\d+)?:?")
_SYMBOL = re.compile(r"(.+)#([^#/\s]+)")
_MARKS = re.compile(r'^[ \t]*(?:\*/|/\*+|//[/!]?|#+|\*|""")|(?:\*/|""")\Z', re.MULTILINE)
_COMMENT_REACH = 12


@dataclass(frozen=True)
class Span:
    path: str
    text: list[str]  # the whole file
    numbers: list[int]
    symbol: str = ""


def split(name: str) -> tuple[str, str]:
    """The file and what follows it. The file is empty if `name` has none of these forms."""
    found = _LINES.fullmatch(name) or _SYMBOL.fullmatch(name)
    return (found[1], name[found.end(1) :]) if found else ("", name)


def read(project: Project, path: str, rest: str) -> Span:
    """`path` is relative to the project, and `rest` is as from `split`."""
    text = _text(project, path)
    if not (found := _LINES.fullmatch(path + rest)):
        return _of_symbol(path, text, rest[1:])
    first, last = int(found[2]), int(found[3] or found[2])
    if last < first:
        raise UserError(f"{path}{rest} ends before it starts. Give the lower line first.")
    for number in (first, last):
        if not 1 <= number <= len(text):
            raise UserError(f"{path} has no line {number}: it has {counted(len(text), 'line')}.")
    return _bounded(Span(path, text, list(range(first, last + 1))))


def comment(span: Span) -> tuple[int, str] | None:
    """The comment on or above the first line, or else the first one inside, with its line."""
    first = top = span.numbers[0]
    last = span.numbers[-1]
    if span.symbol:  # Past its signature, a comment is about a detail.
        opens = (n for n in span.numbers if span.text[n - 1].rstrip().endswith((":", "{")))
        last = next(opens, first) + 1
    while top > max(1, first - _COMMENT_REACH) and span.text[top - 2].strip():
        top -= 1
    source = files.printable("\n".join(span.text))
    found = None
    for start, text in lexing.comments(source, lexing.dialect_of(span.path)):
        if start > first:
            return found or ((start, _MARKS.sub("", text)) if start <= last else None)
        is_trailing = not text.startswith(files.printable(span.text[start - 1]).strip())
        if start == first or (start + text.count("\n") >= top and not is_trailing):
            found = start, _MARKS.sub("", text)
    return found


def _text(project: Project, path: str) -> list[str]:
    if not os.path.isfile(project.path(path)):
        raise UserError(f"There is no file {path}. Give its path from the project's root.")
    text = files.read_text(project.path(path), path).text
    if "\0" in text:
        raise UserError(f"{path} is binary, so it has no lines.")
    return hunks.split_lines(text)


def _of_symbol(path: str, text: list[str], typed: str) -> Span:
    known = outline.of_text(files.printable("\n".join(text)), path)
    wanted = typed.removesuffix("()").replace("::", ".")
    names = [wanted] if wanted in known else [each for each in known if each.endswith(f".{wanted}")]
    if len(names) > 1:
        raise UserError(f"{path} has several of {typed}. Choose from {', '.join(names[:10])}.")
    if not (names and wanted):
        close = difflib.get_close_matches(wanted, known)
        advice = f"Did you mean {' or '.join(close)}?" if close else f"Give a line: {path}:LINE"
        raise UserError(f"No definition of {typed} was found in {path}. {advice}")
    numbers = {n for first, last in known[names[0]].spans for n in range(first, last + 1)}
    return _bounded(Span(path, text, sorted(numbers), names[0]))


def _bounded(span: Span) -> Span:
    if len(span.numbers) > MAX_LINES:
        raise UserError(
            f"That is {len(span.numbers):,} lines of {span.path}, and the limit is {MAX_LINES:,}."
            " Ask about fewer."
        )
    return span
