"""A Markdown file as a flat list of blocks, each with the lines it stands on."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from knowledge_graph.documents import frontmatter
from knowledge_graph.runtime.knowledge.rules import GUIDE_BEGIN, GUIDE_END

_INSTALLED_BLOCK = re.compile(rf"^({GUIDE_BEGIN})$(?:(?!\1).)*?^{GUIDE_END}$", re.S | re.M)
# A tag alone on its line, such as <rules>, would turn the Markdown below it into raw HTML.
_LONE_TAG = re.compile(r"^</?(?!pre|script|style)[A-Za-z][^<>\n]*>[ \t]*$", re.M)
# Pasted or typed by accident. To people and models the line is still a heading or a bullet.
_WIDE_SPACE = re.compile(r"^([ \t]*(?:#{1,6}|[-*+]|\d{1,9}[.)]))[\xa0\u3000]", re.M)

_CONFLICT_MARKER = re.compile(r"([<|=>])\1{6,}(?: |$)")

# A conflict is the line that opens an unresolved one.
BlockKind = Literal["heading", "paragraph", "bullet", "row", "html", "code", "conflict"]


@dataclass(frozen=True)
class Block:
    kind: BlockKind
    text: str
    start: int  # its first line, counted from 0
    end: int  # the line after its last
    depth: int = 0  # how many lists hold it; for a heading, its level
    bullet: str = ""  # the mark of the outermost list that holds it


def split(text: str) -> list[Block]:
    """The blocks of `text`, which has `\\n` endings, less front matter and the installed block."""
    body = frontmatter.split_as_hosts(text)[1]
    front = text[: len(text) - len(body)]
    # When two branches create one file, git may keep the front matter of each.
    text = text.replace(front, "\n" * front.count("\n")) if front else text
    text = _LONE_TAG.sub("", _INSTALLED_BLOCK.sub(_blanked, text))
    text = _WIDE_SPACE.sub(r"\1 ", text)
    if "<<<<<<< " not in text:
        return _parsed(text)
    lines = text.split("\n")
    conflicts = _take_out_conflicts(lines, code_lines(text))
    return sorted([*_parsed("\n".join(lines)), *conflicts], key=lambda block: block.start)


def code_lines(text: str) -> set[int]:
    """The lines of `text`, counted from 0, that stand in a code block."""
    code = (block for block in _parsed(text) if block.kind == "code")
    return {line for block in code for line in range(block.start, block.end)}


def _parsed(text: str) -> list[Block]:
    return list(_blocks(_markdown().parse(text), text.split("\n")))


def _take_out_conflicts(lines: list[str], quoted: set[int]) -> list[Block]:
    """Empty git's markers and the old text that it shows between them. Both new sides stay."""
    conflicts = []
    part = ">"
    for at, line in enumerate(lines):
        marker = _CONFLICT_MARKER.match(line)
        if marker and marker[1] == "<" and at not in quoted:
            conflicts.append(Block("conflict", line, at, at + 1))
        elif part == ">":
            continue
        part = marker[1] if marker else part
        if marker or part == "|":
            lines[at] = ""
    return conflicts


@functools.cache
def _markdown() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("table").disable("inline")


def _blanked(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _blocks(tokens: list[Token], lines: list[str]) -> Iterator[Block]:
    bullets: list[str] = []
    for at, token in enumerate(tokens):
        if token.type == "list_item_open":
            bullets.append(token.markup)
        elif token.type == "list_item_close":
            bullets.pop()
        elif token.map and (kind := _kind(token, tokens[at - 1])):
            start, end = token.map
            text = tokens[at + 1].content if token.nesting else token.content
            depth = int(token.tag[1]) if kind == "heading" else len(bullets)
            text = lines[start].strip("|> \t") if kind == "row" else text
            yield Block(kind, text, start, end, depth, bullets[0] if bullets else "")


def _kind(token: Token, before: Token) -> BlockKind | None:
    match token.type:
        case "heading_open":
            return "heading"
        case "paragraph_open":
            return "bullet" if before.type == "list_item_open" else "paragraph"
        case "tr_open" if before.type != "thead_open":
            return "row"
        case "html_block":
            return "html"
        case "fence" | "code_block":
            return "code"
    return None
