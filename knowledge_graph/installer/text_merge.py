"""Our part of a plain text file: a marked block in the user's file, or a whole file of our own."""

import re
from dataclasses import dataclass
from typing import Protocol

from knowledge_graph.core.files import TextFile, printable
from knowledge_graph.documents import blocks

# All that a Markdown formatter changes: spacing, escapes, quotes, emphasis, rules and numbering.
_STYLE = re.compile(r"(?m)^ *(?:\d+\.|[-+]) |-{3,}|[\s\\*_'\"]")


@dataclass(frozen=True)
class Block:
    begin: str
    body: str
    end: str

    def add(self, file: TextFile) -> str:
        block = f"{self.begin}\n{self.body}{self.end}".replace("\n", file.newline)
        if span := self._find(file.text):
            if self._is_markdown and _reads_alike(file.text[span[0] : span[1]], block):
                return file.text
            return file.text[: span[0]] + block + file.text[span[1] :]
        text = with_paragraph(file.text, block + file.newline, file.newline)
        if not self._find(text):
            raise ValueError("it ends inside a code block, which would swallow our part")
        return text

    def remove(self, file: TextFile) -> str:
        span = self._find(file.text)
        if not span:
            return file.text
        after = re.sub(r"\A[ \t]*(\r\n|\r|\n)", "", file.text[span[1] :])
        return self.remove(TextFile(without_gap(file.text[: span[0]]) + after))

    def is_in(self, file: TextFile) -> bool:
        return bool(_marker_line(self.begin).search(self._unquoted(file.text)))

    @property
    def _is_markdown(self) -> bool:
        return self.begin.startswith("<!--")

    def _unquoted(self, text: str) -> str:
        """`text` with spaces for its code blocks, in which a marker is only being shown."""
        if not (self._is_markdown and (self.begin in text or self.end in text)):
            return text
        lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|\Z)", text)
        quoted = blocks.code_lines("\n".join(printable(line).rstrip("\r\n") for line in lines))
        return "".join(
            re.sub(r"[^\r\n]", " ", line) if at in quoted else line for at, line in enumerate(lines)
        )

    def _find(self, text: str) -> tuple[int, int] | None:
        text = self._unquoted(text)
        begin, end = (_marker_line(marker).search(text) for marker in (self.begin, self.end))
        if not begin and not end:
            return None
        again = begin and _marker_line(self.begin).search(text, begin.end())
        if begin and end and begin.start() < end.start() < (again.start() if again else len(text)):
            return begin.start(), end.end()
        # Guessing where the block stops could cost the user text of their own.
        raise ValueError(f"the lines `{self.begin}` and `{self.end}` do not form a pair")


def _reads_alike(one: str, other: str) -> bool:
    """Whether two texts differ only as a formatter would make them."""
    return _STYLE.sub("", one) == _STYLE.sub("", other)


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
        if self.text.startswith("#!"):
            # Git may have checked it out with CRLF endings, which only a shell minds.
            is_current = file.text.split() == self.text.split() and "\r" not in file.text
            is_current = is_current and not file.mark
        else:
            is_current = _reads_alike(file.readable, self.text)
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


@dataclass(frozen=True)
class Withheld(Without):
    """A part that this project does not get, but may have from an earlier install."""

    def remove(self, file: TextFile) -> str:
        return self.part.remove(file)
