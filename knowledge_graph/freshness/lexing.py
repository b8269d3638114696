"""Source text as tokens, less its comments.

Digests of these tokens are committed and compared on other machines years later. So they come from
this scanner, and not from a parser whose output changes with its version or Python's.
"""

import functools
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Dialect = Literal["python", "script", "rust", "braces", "hashes", "text"]

_ENDINGS: dict[Dialect, str] = {
    "python": "py pyi pyw bzl",
    "script": "js jsx mjs cjs ts tsx mts cts vue svelte json jsonc json5",
    "rust": "rs",
    "braces": "go c h cc cpp cxx hpp m mm java kt kts scala cs swift dart php proto zig css scss",
    "hashes": "rb sh bash zsh pl r ex exs yaml yml toml tf nix ps1",
}
_DIALECTS = {ending: name for name, endings in _ENDINGS.items() for ending in endings.split()}

_HASH = r"(?<![$\{])\#[^\n]*"
_SLASHES = r"(?<!:)//[^\n]*|//\s[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
# One that is never closed ends with its line, or every quote after it would scan that far again.
_DOUBLE = r'"(?:[^"\\\n]|\\[\s\S])*+"?'
_SINGLE = r"'(?:[^'\\\n]|\\[\s\S])*+'?"
_QUOTED = rf"{_DOUBLE}|(?<!\w){_SINGLE}"  # An apostrophe in markup opens no string.
_TRIPLE = "|".join(rf"{q * 3}(?:[^\\]|\\[\s\S])*?(?:{q * 3}|\Z)" for q in "\"'")
# The text of a template literal, up to its end or its next `${`.
_TEMPLATE = r"(?:[^`\\$]|\\[\s\S]|\$(?!\{))*+(?:[`$]|\\?\Z)"
_REGEX = r"/(?![*>])(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}+\]){1,500}+/[a-z]*"
_NEVER = "(?!)"

# Comments, strings, and the imports that formatters sort.
_SYNTAX: dict[Dialect, tuple[str, str, str]] = {
    "python": (
        rf"{_HASH}|\\\n",
        rf"[rRbBuUfFtT]{{0,2}}(?:{_TRIPLE}|{_DOUBLE}|{_SINGLE})",
        r"(?:from [\w.]+ )?import (?:\((?:[^)#]|#.*)*+\)|(?:[^\n\\;]|\\\n)*+)",
    ),
    "script": (
        rf"""{_SLASHES}|\{{(?:" "|' ')\}}""",
        _QUOTED,
        rf"^import [\w\s{{}},*$]*+(?:{_QUOTED})",
    ),
    "rust": (
        _SLASHES,
        r'b?r(?P<fence>#*+)"[\s\S]*?(?:"(?P=fence)|\Z)|b?"(?:[^"\\]|\\[\s\S])*+"?'
        r"|b?'(?:[^'\\\n]|\\.[^'\n]{0,8})'",
        r"(?:pub(?:\([\w :]+\))? )?(?:use [\w\s:{},*]{1,4000}+|mod \w+);",
    ),
    "braces": (_SLASHES, rf"{_TRIPLE}|{_QUOTED}|`[^`]*+`", r"^import (?:\([^)]*+\)|.*)"),
    "hashes": (_HASH, _QUOTED, _NEVER),
    "text": (_NEVER, _NEVER, _NEVER),
}
_OTHER = (
    r"(?P<number>(?:\d[\d_]*+(?:\.(?![.a-zA-Z_])\d*+)?|(?<![\w.)\]])\.0*[1-9]\d*+)"
    r"(?:[eE][-+]?\d+)?\w*+)"
    r"|(?P<word>[\w$]++)|(?P<mark>=>|->|[=!]==?|[<>]=|&&|\|\||\?\?|\*\*|::|\S)"
)
_BEFORE_REGEX = frozenset({*"(,=:[!?{;", "&&", "||", "??", "=>", "return"})

OPENING = frozenset("([{")
CLOSING = frozenset(")]}")


class Token(NamedTuple):
    kind: str  # string, template, imports, number, word or mark
    text: str
    line: int
    indent: int  # its column if it starts a line, or else -1
    depth: int  # how many brackets are open around it; a bracket is outside its own pair


def dialect_of(path: str) -> Dialect:
    return _DIALECTS.get(path.rpartition(".")[2].lower(), "text")


def tokens(text: str, dialect: Dialect) -> Iterator[Token]:
    """The tokens of `text`, which has `\\n` endings."""
    line, depth, start, end = 1, 0, 0, 0
    for kind, found in _scan(text, dialect):
        line += text.count("\n", start, found.start())
        gap = text[end : found.start()]
        is_first = not end or "\n" in (gap.replace("\\\n", "") if dialect == "python" else gap)
        start, end = found.span()
        depth = max(0, depth - (found[0] in CLOSING))
        yield Token(kind, found[0], line, _indent(text, start) if is_first else -1, depth)
        depth += found[0] in OPENING


def comments(text: str, dialect: Dialect) -> Iterator[tuple[int, str]]:
    """The first line and the text of each comment or docstring. A run of line comments is one."""
    line, counted = 1, 0
    for found in _comment_scanner(dialect).finditer(text):
        start = found.start()
        if found.lastgroup == "comment" or (dialect == "python" and _is_docstring(text, found)):
            line += text.count("\n", counted, start)
            counted = start
            yield line, found[0]


def _is_docstring(text: str, string: re.Match[str]) -> bool:
    if not string[0].endswith(('"""', "'''")):
        return False
    before = text[max(0, string.start() - 200) : string.start()].rstrip("rRuU")
    is_first = not before.rpartition("\n")[2].strip()
    return is_first and not before.rstrip().endswith(("(", ",", "=", "[", "\\"))


@functools.cache
def _comment_scanner(dialect: Dialect) -> re.Pattern[str]:
    """Passes over code without splitting it, which is many times faster than `_scan`."""
    comment, string, _ = _SYNTAX[dialect]
    mark = "#" if dialect in ("python", "hashes") else "//"
    run = rf"(?={mark})(?:{comment})(?:\n[ \t]*+{mark}[^\n]*+)*+"
    if dialect == "script":
        string += r"|`(?:[^`\\]|\\[\s\S])*+`"
    starts = "#/'\"`r" if dialect == "rust" else "#/'\"`"
    return re.compile(rf"(?=[{starts}])(?:(?P<comment>{run}|{comment})|{string})")


def _indent(text: str, at: int) -> int:
    before = text[text.rfind("\n", 0, at) + 1 : at]
    return len(before) - len(before.lstrip())


def _scan(text: str, dialect: Dialect) -> Iterator[tuple[str, re.Match[str]]]:
    search, at, last = _scanner(dialect).search, 0, ";"
    braces: list[bool] = []  # for each that is open, whether it is a template's `${`
    while found := search(text, at):
        kind = str(found.lastgroup)
        may_be_regex = found[0] == "/" and dialect == "script" and last in _BEFORE_REGEX
        if may_be_regex and (regex := re.compile(_REGEX).match(text, found.start())):
            found, kind = regex, "word"
        at = found.end()
        if kind != "comment":
            last = found[0]
            yield kind, found
        if dialect == "script" and kind == "mark":
            braces += [text[at - 2 : at] == "${"] * (last == "{")
            resumes = last == "`" or (last == "}" and braces and braces.pop())
            if resumes and (piece := re.compile(_TEMPLATE).match(text, at)):
                at = piece.end()
                yield "template", piece


@functools.cache
def _scanner(dialect: Dialect) -> re.Pattern[str]:
    comment, string, imports = _SYNTAX[dialect]
    kinds = f"(?P<comment>{comment})|(?P<string>{string})|(?P<imports>{imports})|{_OTHER}"
    return re.compile(rf"(?=\S)(?:{kinds})", re.MULTILINE)
