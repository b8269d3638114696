"""A Markdown file under inspection, and what can be found in one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from knowledge_graph.documents import blocks
from knowledge_graph.documents.blocks import Block
from knowledge_graph.entries import markup

Kind = Literal[
    "broken",
    "secret",
    "dead-link",
    "dead-import",
    "heavy-import",
    "stale",
    "misplaced",
    "uncited",
    "todo",
    "too-long",
]


@dataclass(frozen=True, order=True)
class Finding:
    path: str
    line: int
    kind: Kind
    message: str


@dataclass
class Page:
    path: str
    text: str

    @property
    def is_skill(self) -> bool:
        return self.path.rpartition("/")[2].lower() == "skill.md"

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks.split(self.text)

    @cached_property
    def visible(self) -> list[str]:
        """The lines that reach the model and are not blank."""
        hidden = {n for block in self.blocks if _is_comment(block) for n in _numbers(block)}
        first = self.blocks[0].start if self.blocks else 0
        lines = enumerate(self.text.split("\n")[first:], first + 1)
        return [line for number, line in lines if number not in hidden and line.strip()]

    @cached_property
    def excused(self) -> set[int]:
        """The lines of each block that follows `<!-- kg lint=off -->`."""
        pairs = zip(self.blocks, self.blocks[1:], strict=False)
        after = (b for a, b in pairs if markup.comment_fields(a.text).get("lint") == "off")
        return {number for block in after for number in _numbers(block)}

    def matches(
        self, pattern: re.Pattern[str], *, in_spans: bool = False
    ) -> Iterator[tuple[int, re.Match[str]]]:
        """Each match outside code blocks and comments, with its line."""
        for block in self.blocks:
            if block.kind != "code" and not _is_comment(block):
                text = block.text if in_spans else markup.CODE_SPAN.sub(_filled, block.text)
                line, at = block.start + 1, 0
                for found in pattern.finditer(text):
                    line, at = line + text.count("\n", at, found.start()), found.start()
                    yield line, found


def _is_comment(block: Block) -> bool:
    return block.kind == "html" and block.text.lstrip().startswith("<!--")


def _numbers(block: Block) -> range:
    return range(block.start + 1, block.end + 1)


def _filled(span: re.Match[str]) -> str:
    return "`" + "\n" * span[0].count("\n") + "`"
