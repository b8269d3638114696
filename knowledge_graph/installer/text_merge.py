"""Our part of a plain text file: a marked block in the user's file, or a whole file of our own."""

import re
from dataclasses import dataclass
from typing import Protocol

from knowledge_graph.core.files import TextFile


@dataclass(frozen=True)
class Block:
    begin: str
    body: str
    end: str

    def add(self, file: TextFile) -> str:
        block = f"{self.begin}\n{self.body}{self.end}".replace("\n", file.newline)
        if span := self._find(file.text):
            return file.text[: span[0]] + block + file.text[span[1] :]
        return with_paragraph(file.text, block + file.newline, file.newline)

    def remove(self, file: TextFile) -> str:
        span = self._find(file.text)
        if not span:
            return file.text
        after = re.sub(r"\A[ \t]*(\r\n|\r|\n)", "", file.text[span[1] :])
        return self.remove(TextFile(without_gap(file.text[: span[0]]) + after))

    def is_in(self, file: TextFile) -> bool:
        return bool(_marker_line(self.begin).search(file.text))

    def _find(self, text: str) -> tuple[int, int] | None:
        begin, end = (_marker_line(marker).search(text) for marker in (self.begin, self.end))
        if not begin and not end:
            return None
        again = begin and _marker_line(self.begin).search(text, begin.end())
        if begin and end and begin.start() < end.start() < (again.start() if again else len(text)):
            return begin.start(), end.end()
        # Guessing where the block stops could cost the user text of their own.
        raise ValueError(f"the lines `{self.begin}` and `{self.end}` do not form a pair")


def _marker_line(marker: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\r\n]){re.escape(marker)}(?=[ \t]*(?:[\r\n]|\Z))")


def with_paragraph(text: str, paragraph: str, newline: str) -> str:
    """`paragraph` at the end of `text`, after an empty line."""
    if not text:
        return paragraph
    return text + newline * (1 if text.endswith(("\n", "\r")) else 2) + paragraph


def without_gap(text: str) -> str:
    """`text` less the empty line that `with_paragraph` put after it."""
    return re.sub(r"(\A|\r\n|\r(?!\n)|\n)(?:\r\n|\r|\n)\Z", r"\1", text)


@dataclass(frozen=True)
class WholeFile:
    """A file that is all ours. `signature` is a text that every version of it holds."""

    text: str
    signature: str

    def add(self, file: TextFile) -> str:
        # Git may have checked it out with CRLF endings, which only a shell minds.
        is_current = file.readable == self.text and not self.text.startswith("#!")
        return file.text if is_current else self.text

    def remove(self, file: TextFile) -> str:
        return "" if self.signature in file.text else file.text


class Removable(Protocol):
    def remove(self, file: TextFile) -> str: ...


@dataclass(frozen=True)
class Without:
    """Takes `part` out on installing, and does not bring it back."""

    part: Removable

    def add(self, file: TextFile) -> str:
        return self.part.remove(file)

    def remove(self, file: TextFile) -> str:
        return file.text
