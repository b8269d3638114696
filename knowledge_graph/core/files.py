"""The user's text files: read as they were saved, and written back the same way."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.text import decoding
from knowledge_graph.runtime.text.decoding import printable as printable

MAX_TEXT_BYTES = 5_000_000

_MARKED = {
    "\ufeff".encode(name): name
    for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
}


@dataclass(frozen=True)
class TextFile:
    """A file's text, line endings untouched, with what it takes to save it as it was.

    Bytes that are not UTF-8 stay in `text` as lone surrogates, so `encode(text)` is exact.
    """

    text: str = ""
    encoding: str = "utf-8"
    mark: bytes = b""
    name: str = field(default="The file", compare=False)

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
        """Raises UserError where that would leave the file in two encodings."""
        if decoding.has_stray_bytes(self.text) and decoding.has_stray_bytes(text):
            added = Counter(text) - Counter(self.text)
            if foreign := [each for each in added if not each.isascii()]:
                raise UserError(
                    f"{self.name}: its encoding is not UTF-8, so {foreign[0]!r} cannot be added to "
                    "it. Nothing was changed; save it as UTF-8 and run this again."
                )
        return self.mark + text.encode(self.encoding, "surrogateescape")


def decode(data: bytes, name: str) -> TextFile:
    encoding = decoding.encoding_of(data)
    try:
        text = decoding.decode(data)
    except UnicodeDecodeError as error:
        raise UserError(f"{name}: broken {encoding} text. Save it as UTF-8.") from error
    # Decoding drops the byte order mark, and saving has to put the same one back.
    mark = data[: len("".encode(encoding))]
    return TextFile(text, _MARKED.get(mark, encoding), mark, name)


def encoding_problem(file: TextFile) -> str:
    """Why the file may read garbled, naming it; nothing for a Unicode file."""
    if not decoding.has_stray_bytes(file.text):
        return ""
    return (
        f"{file.name}: its encoding is not UTF-8, so agents get what is not ASCII garbled. "
        "Save it as UTF-8."
    )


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
