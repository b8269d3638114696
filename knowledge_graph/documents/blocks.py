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

BlockKind = Literal["heading", "paragraph", "bullet", "row", "html", "code"]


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
    text = "\n" * text.count("\n", 0, len(text) - len(body)) + body
    text = _LONE_TAG.sub("", _INSTALLED_BLOCK.sub(_blanked, text))
    text = _WIDE_SPACE.sub(r"\1 ", text)
    return list(_blocks(_markdown().parse(text), text.split("\n")))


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
