"""What a file has written down: the paragraphs of a document, or the comments that explain code."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from knowledge_graph.core import folder_kinds
from knowledge_graph.documents import paragraphs
from knowledge_graph.freshness import lexing
from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.knowledge import rules

KINDS = ("doc", "changelog", "comment")

_BARE_DOCUMENTS = ("readme", "contributing", "hacking", "faq", "install", "design", "todo")
_LICENCES = ("license", "licence", "copying")
_LISTS = ("notice", "requirements", "constraints", "thanks")
_SCRIPTS = ("dockerfile", "makefile", "justfile", "cmakelists.txt")
_SCRIPT_ENDINGS = (".cmake", ".mk", ".cfg", ".ini", ".ac", ".am", ".pm")
_NODE_NAMES = frozenset(name.lower() for name in (*rules.NODE_NAMES, "CLAUDE.local.md"))
_KNOWLEDGE_FOLDERS = frozenset((".knowledge", ".claude", ".agents", ".codex", ".cursor"))
_MIN_WORDS = 4
_LINES_BEFORE, _LINES_AFTER = 2, 6
_MAX_LINE = 300
_DOCUMENTING = ("///", "//!", "/**", "#:")

_MARKS = re.compile(r"""^\s*(?:/\*+!?|\*+/|\*+|//+!?|#+|[rRuU]?(?:\"{3}|'{3})) ?""")
_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}[,.:;]?(?!\S)|[\u3040-\u9fff]")
_LEGAL = re.compile(r"copyright (?:\(c\)|©|\d)|spdx-license|licensed under", re.IGNORECASE)
_DEFINITION = re.compile(
    r"\s*(?:[\w()]+ ){0,3}(?:def|fn|func|function|class|struct|enum|trait|interface|impl)"
    r"(?: \([^)]*\)|<[^>]*>)? +(?:[\w:<>]+ for )?([\w$]+)"
    r"|(?:[A-Za-z_][\w *&:<>]*[ *&])?(\w+)\([^;]*$"
)


class Piece(NamedTuple):
    line: int
    end: int  # its last line
    text: str
    title: str  # its heading, or the name of the definition that it is about
    code: str = ""  # the lines that a comment is about
    is_remark: bool = False  # a comment for whoever changes the code, not for its callers


def holds_entries(path: str) -> bool:
    """Whether it is a node, a skill or a note: searched as such, less what was withdrawn."""
    *folders, name = path.lower().split("/")
    is_node = name in _NODE_NAMES and not folder_kinds.is_page(path)
    return is_node or not _KNOWLEDGE_FOLDERS.isdisjoint(folders)


def kind_of(path: str) -> str:
    """One of KINDS, or nothing for a file that is not searched."""
    name = path.rpartition("/")[2].lower()
    if holds_entries(path) or name.startswith(_LICENCES):
        return ""
    if filekinds.is_changelog(path):
        return "" if filekinds.is_vendored(path) else "changelog"
    if filekinds.is_noise(path) or name.endswith(".json"):
        return ""
    if _dialect(path) != "text":
        return "comment"
    is_prose = filekinds.is_prose(path) or name in _BARE_DOCUMENTS
    is_data = name.startswith(_LISTS) or (name.endswith(".txt") and filekinds.is_test(path))
    return "doc" if is_prose and not is_data else ""


def pieces(path: str, text: str, kind: str) -> Iterator[Piece]:
    if kind == "comment":
        yield from _comments(text, _dialect(path))
        return
    found = paragraphs.split(text)
    # Each entry of a changelog is about another change.
    for each in found if kind == "changelog" else paragraphs.joined(found):
        if _is_prose(each.text, 2):
            yield Piece(each.line, each.end, each.text, each.heading)


def _dialect(path: str) -> lexing.Dialect:
    name = path.rpartition("/")[2].lower()
    is_script = name in _SCRIPTS or name.endswith(_SCRIPT_ENDINGS)
    return "hashes" if is_script else lexing.dialect_of(path)


def _comments(text: str, dialect: lexing.Dialect) -> Iterator[Piece]:
    lines = text.split("\n")
    scopes = _Scopes(lines)
    for first, comment in lexing.comments(text, dialect):
        is_short = len(comment.split(None, _MIN_WORDS)) < _MIN_WORDS and comment.isascii()
        if is_short or _LEGAL.search(comment):
            continue
        bare = [_MARKS.sub("", line).rstrip("*/\"' ") for line in comment.split("\n")]
        last = first + len(bare) - 1
        is_docstring = comment.endswith(('"""', "'''"))
        title = " ".join([*scopes.around(first), "" if is_docstring else _name_below(lines, last)])
        code = _code_near(lines, first, last, comment)
        is_remark = not (is_docstring or comment.startswith(_DOCUMENTING))
        for each in paragraphs.joined(paragraphs.split("\n".join(bare))):
            if _is_prose(each.text, _MIN_WORDS):
                place = (first + each.line - 1, first + each.end - 1)
                yield Piece(*place, each.text, title.strip(), code, is_remark)


def _code_near(lines: list[str], first: int, last: int, comment: str) -> str:
    """The lines that touch a comment, and the one that it ends, if any."""
    before = takewhile(str.strip, reversed(lines[max(0, first - 1 - _LINES_BEFORE) : first - 1]))
    own = lines[first - 1].removesuffix(comment.partition("\n")[0])
    after = takewhile(str.strip, lines[last : last + _LINES_AFTER])
    return "\n".join(line[:_MAX_LINE] for line in (*before, own, *after))


def _is_prose(text: str, enough: int) -> bool:
    """Not a directive, a table of numbers, or code that was commented out."""
    words = len(_WORD.findall(text))
    return words >= enough and words * 3 >= len(text.split())


class _Scopes:
    """The definitions that are open at a line, judged by indentation. Ask in rising order."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._read = 0
        self._open: list[tuple[int, str]] = []

    def around(self, number: int) -> list[str]:
        for line in self._lines[self._read : number - 1]:
            if line.lstrip()[:1].isalpha() and (name := _defined(line)):
                self._open = [*self._outside(line), (_indent(line), name)]
            elif line[:1] == "}":
                self._open = []
        self._read = number - 1
        return [name for _, name in self._outside(self._lines[number - 1])]

    def _outside(self, line: str) -> list[tuple[int, str]]:
        return [each for each in self._open if each[0] < _indent(line)]


def _name_below(lines: list[str], last: int) -> str:
    """What is defined just below a comment, past any decorators."""
    below = (line for line in lines[last : last + 4] if not line.lstrip().startswith(("#[", "@")))
    return _defined(next(below, ""))


def _defined(line: str) -> str:
    found = _DEFINITION.match(line[:_MAX_LINE])
    return (found[1] or found[2]) if found else ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
