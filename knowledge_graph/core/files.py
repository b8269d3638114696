"""The user's text files: read as they were saved, and written back the same way."""

import codecs
import json
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import localfiles

MAX_TEXT_BYTES = 5_000_000

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


@dataclass(frozen=True)
class TextFile:
    """A file's text, line endings untouched, with what it takes to save it as it was.

    Bytes that are not UTF-8 stay in `text` as lone surrogates, so `encode(text)` is exact.
    """

    text: str = ""
    encoding: str = "utf-8"
    mark: bytes = b""

    @property
    def newline(self) -> str:
        """The line ending that new lines should have."""
        if "\n" not in self.text:
            return "\r" if "\r" in self.text else "\n"
        return "\r\n" if self.text.count("\r\n") * 2 > self.text.count("\n") else "\n"

    @property
    def readable(self) -> str:
        """The text to parse, index or show: `\\n` endings and no stray bytes."""
        return printable(self.text).replace("\r\n", "\n").replace("\r", "\n")

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding, "surrogateescape")


def decode(data: bytes, name: str) -> TextFile:
    mark, encoding = next((m for m in _MARKS if data.startswith(m[0])), (b"", _unmarked(data)))
    try:
        return TextFile(data[len(mark) :].decode(encoding, "surrogateescape"), encoding, mark)
    except UnicodeDecodeError as error:
        raise UserError(f"{name}: broken {encoding} text. Save it as UTF-8.") from error


def _unmarked(data: bytes) -> str:
    if len(data) % 2 or data[:2].count(0) != 1:
        return "utf-8"
    return "utf-16-le" if data[0] else "utf-16-be"


def printable(text: str) -> str:
    """`text` with bytes that were not UTF-8 read as Windows-1252, their likeliest origin."""
    try:
        text.encode("utf-8")
    except UnicodeEncodeError:
        return "".join(_stray(c) if "\ud800" <= c <= "\udfff" else c for c in text)
    return text


def _stray(surrogate: str) -> str:
    byte = ord(surrogate) - 0xDC00
    return bytes([byte]).decode("cp1252", "replace") if 0x80 <= byte <= 0xFF else "\ufffd"


def read_text(path: str | Path, name: str = "", limit: int = MAX_TEXT_BYTES) -> TextFile:
    """The file at `path`, empty if there is none. Errors call it `name`."""
    name = name or str(path)
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        return TextFile()
    except OSError as error:
        raise UserError(f"{name}: cannot be read ({error.strerror}).") from error
    check_size(name, len(data), limit)
    return decode(data, name)


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(f"{name}: larger than the limit of {limit / 1e6:g} MB. Split it.")


def versioned_json(version: int, fields: Mapping[str, object]) -> bytes:
    return f"{json.dumps({'version': version, **fields}, indent=2)}\n".encode()


def write_whole(path: str | Path, data: bytes) -> None:
    """Replace a file in one step, keeping its mode and any link that leads to it."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name}.{os.urandom(4).hex()}.kg-tmp")
    try:
        with temporary.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        localfiles.patiently(lambda: temporary.replace(target))
    finally:
        temporary.unlink(missing_ok=True)
