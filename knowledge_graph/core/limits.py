"""What files and names from elsewhere must pass: they stay in their folder, and are not huge."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from knowledge_graph.core import files
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime.project import ROOT_MODULE, below

MAX_ENTRY_BYTES = 1_000_000
MAX_TOTAL_BYTES = 100_000_000
MAX_ENTRIES = 100_000
MAX_PATH_PARTS = 30
MAX_JSON_DEPTH = 50

_TYPE_NAMES = {
    str: "text",
    int: "a whole number",
    list: "a list",
    dict: "an object",
    bool: "true or false",
}
_MAX_NAME_BYTES = 255
_UNSAFE = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]|^[A-Za-z]:")
_UNSAFE_ON_WINDOWS = re.compile(
    r'[<>:"|?*]|[. ](?:/|$)|~\d|(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$)', re.I
)


def inner_path(path: str) -> str:
    """`path`, if it can only name something below the folder that it is joined to."""
    parts = path.split("/")
    is_unsafe = _UNSAFE.search(path) or (os.name == "nt" and _UNSAFE_ON_WINDOWS.search(path))
    if is_unsafe or any(part.lower() in ("", ".", "..", ".git") for part in parts):
        raise UserError(f"The path {path[:200]!r} is not a plain path inside its folder.")
    if len(parts) > MAX_PATH_PARTS or max(len(p.encode()) for p in parts) > _MAX_NAME_BYTES:
        raise UserError(
            f"The path {path[:200]!r} is over the limit of {MAX_PATH_PARTS} folders, "
            f"or of {_MAX_NAME_BYTES} bytes a name."
        )
    return path


def check_module(name: str) -> str:
    return name if name == ROOT_MODULE else inner_path(name)


def check_entry(text: str, name: str) -> None:
    files.check_size(name, len(text.encode("utf-8", "replace")), MAX_ENTRY_BYTES)


def check_total(name: object, count: int, size: int = 0) -> None:
    if size > MAX_TOTAL_BYTES or count > MAX_ENTRIES:
        limit = (
            f"{MAX_ENTRIES:,} entries" if count > MAX_ENTRIES else f"{MAX_TOTAL_BYTES / 1e6:g} MB"
        )
        raise UserError(f"{name}: over the limit of {limit}. Nothing was changed: split it.")


def listed(folder: Path, wanted: Callable[[str], bool], hidden: tuple[str, ...] = ()) -> list[str]:
    """The wanted files below `folder`, within the limits. Of hidden names only `hidden` count."""
    found, size = [], 0
    for name, child in _walk(str(folder), "", hidden):
        if wanted(name):
            found.append(name)
            size += child.stat(follow_symlinks=False).st_size
            check_total(folder, len(found), size)
    return sorted(found)


def is_passed_over(path: str, hidden: tuple[str, ...] = ()) -> bool:
    """Whether it is, or lies in, `node_modules` or a hidden name other than `hidden`."""
    parts = (part for part in path.split("/") if part not in hidden)
    return any(part.startswith(".") or part == "node_modules" for part in parts)


def read(folder: Path, name: str, limit: int = MAX_ENTRY_BYTES) -> str:
    """The text of a file in `folder`, however it was saved. A link may not lead out."""
    path = os.path.join(folder, name)
    if os.path.islink(path) and below(os.path.realpath(folder), os.path.realpath(path)) is None:
        raise UserError(f"{name}: a link that leads out of the folder.")
    if not os.path.isfile(path):
        raise UserError(f"{name}: not a file, or a link to nothing.")
    # Checked first, as `read_text` would take in all of the limit to find out.
    size = os.path.getsize(path)
    files.check_size(name, size, limit)
    return files.read_text(path, name, size).readable


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    too_deep = f"{name}: JSON nested more than {MAX_JSON_DEPTH} levels deep."
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{name}:{first_line + error.lineno - 1}:{error.colno}"
        raise UserError(f"{place}: invalid JSON ({error.msg.removesuffix(' at')}).") from error
    except RecursionError as error:
        raise UserError(too_deep) from error
    except ValueError as error:
        raise UserError(f"{name}: invalid JSON (a number with thousands of digits).") from error
    level = [document]
    for _ in range(MAX_JSON_DEPTH):
        if not level:
            break
        inside = (each.values() if isinstance(each, dict) else each for each in _containers(level))
        level = _containers(chain.from_iterable(inside))
    if level:
        raise UserError(too_deep)
    return document


def field(data: object, key: str, kind: type, default: object = None) -> Any:
    """The value of `key`, which is required unless it has a default."""
    if not isinstance(data, dict):
        raise UserError("It should be an object.")
    value = default if data.get(key) is None else data[key]
    if not isinstance(value, kind):
        raise UserError(f"Its `{key}` should be {_TYPE_NAMES[kind]}.")
    return files.printable(value) if isinstance(value, str) else value


def texts(data: object, key: str) -> tuple[str, ...]:
    values = field(data, key, list, [])
    if not all(isinstance(value, str) for value in values):
        raise UserError(f"Its `{key}` should be a list of texts.")
    return tuple(map(files.printable, values))


def _containers(values: Iterable[Any]) -> list[Any]:
    return [value for value in values if isinstance(value, (dict, list))]


def _walk(
    folder: str, prefix: str, hidden: tuple[str, ...]
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Links to folders are not followed."""
    for child in list(os.scandir(folder)):
        if is_passed_over(child.name, hidden):
            continue
        if child.is_dir(follow_symlinks=False):
            if prefix.count("/") >= MAX_PATH_PARTS:
                inner_path(prefix + child.name)
            yield from _walk(child.path, f"{prefix}{child.name}/", hidden)
        else:
            yield prefix + child.name, child
