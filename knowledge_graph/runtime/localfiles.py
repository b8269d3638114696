"""Small files in our own data folders: owner-only, whole or absent, never through a link."""

from __future__ import annotations

import os
import sys
import time

from knowledge_graph.runtime import jsonio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from io import FileIO
    from typing import Any, TypeVar

    Result = TypeVar("Result")

_TRIES = 400
_PAUSE_SECONDS = 0.005
# A lock on Windows also keeps readers out, so it lies where no content does.
_LOCKED_BYTE = 2**31 - 2


def read(path: str, last: int | None = None, first: int = -1) -> bytes:
    """The file, or only its `last` or `first` bytes; nothing if it is missing or unreadable."""
    try:
        with open(_open(path, os.O_RDONLY), "rb", buffering=0) as file:
            if last is not None:
                file.seek(max(0, os.fstat(file.fileno()).st_size - last))
            return file.read(first)
    except OSError:
        return b""


def read_text(path: str) -> str:
    """A file of the user's as the index reads it; nothing if that cannot read it."""
    from knowledge_graph.runtime.text import decoding

    try:
        return decoding.printable(decoding.decode(read(path)))
    except UnicodeDecodeError:
        return ""


def read_json(path: str) -> dict[str, Any]:
    """The object in a JSON file; an empty one if the file is missing or holds anything else."""
    return parse_object(read(path))


def parse_object(data: bytes) -> dict[str, Any]:
    try:
        value = jsonio.loads(data.decode("utf-8", "replace"))
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def append_lines(path: str, lines: list[str]) -> None:
    with open_to_append(path) as file:
        write_lines(file, lines)


def open_to_append(path: str) -> FileIO:
    return open(_open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT), "r+b", buffering=0)


def write_lines(file: FileIO, lines: list[str]) -> None:
    """Add lines with one write, so that those of concurrent processes never interleave."""
    data = "".join(line + "\n" for line in lines).encode("utf-8", "replace")
    if file.seek(0, os.SEEK_END):
        file.seek(-1, os.SEEK_END)
        # A writer that was killed may have left half a line.
        data = data if file.read(1) == b"\n" else b"\n" + data
    if sys.platform == "win32":
        _write_in_turn(file, data)
    else:
        file.write(data)


if sys.platform == "win32":

    def _write_in_turn(file: FileIO, data: bytes) -> None:
        """Windows appends by seeking and then writing, so racing writers overwrite each other."""
        import msvcrt

        def lock(mode: int) -> None:
            file.seek(_LOCKED_BYTE)
            try:
                msvcrt.locking(file.fileno(), mode, 1)
            except OSError as error:  # Not every C runtime says why.
                raise PermissionError("another process is appending") from error

        patiently(lambda: lock(msvcrt.LK_NBLCK))
        try:
            file.write(data)
        finally:
            lock(msvcrt.LK_UNLCK)


def replace(path: str, text: str) -> None:
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    descriptor = _open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL)
    try:
        with open(descriptor, "wb") as file:
            file.write(text.encode("utf-8", "replace"))
        patiently(lambda: os.replace(temporary, path))
    except OSError:
        os.unlink(temporary)
        raise


def keep_last(path: str, kept: int) -> None:
    """Once a file of lines is twice the size to be `kept`, drop its oldest."""
    if size(path) > 2 * kept:
        replace(path, read(path, kept).partition(b"\n")[2].decode("utf-8", "replace"))


def patiently(action: Callable[[], Result]) -> Result:
    """Windows refuses to rename or delete a file while it is open, and to open it meanwhile."""
    for _ in range(_TRIES if sys.platform == "win32" else 0):
        try:
            return action()
        except PermissionError as error:
            if error.filename and os.path.isdir(error.filename):
                raise
            time.sleep(_PAUSE_SECONDS)
    return action()


def _open(path: str, flags: int) -> int:
    if sys.platform != "win32":
        return os.open(path, flags | os.O_NOFOLLOW, 0o600)
    if os.path.islink(path):
        raise OSError(f"{path} is a symbolic link; remove it so that data stays local")
    return patiently(lambda: os.open(path, flags | os.O_BINARY, 0o600))


def size(path: str) -> int:
    try:
        return os.lstat(path).st_size
    except OSError:
        return 0


def stamp(path: str) -> str:
    """A value that changes when the file does; empty if there is no file."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns}:{status.st_size}:{status.st_ino}"
