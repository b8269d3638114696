"""The files that a command or its output names."""

import os

_MAX_TEXT = 40_000
_MAX_NAMES = 300
_MAX_NAME = 400
_BLANKED = str.maketrans(dict.fromkeys("\"'`()[]{}<>,;=|", " "))


def named_files(text: str, folders: list[str]) -> list[str]:
    """Absolute paths of the existing files that `text` names, tried from each folder in turn."""
    return _existing([name for name, _ in _names(text)], folders)


def blamed_files(output: str, folders: list[str]) -> list[str]:
    """Those named with a line or a test, if there are any: a runner also lists what passed."""
    names = _names(output)
    placed = _existing([name for name, has_place in names if has_place], folders)
    return placed or _existing([name for name, _ in names], folders)


def _names(text: str) -> list[tuple[str, bool]]:
    """What looks like a path, and whether a place in the file follows it."""
    if len(text) > _MAX_TEXT:
        text = text[: _MAX_TEXT // 2] + "\n" + text[-_MAX_TEXT // 2 :]
    found = []
    for line in text.replace("file://", "").splitlines():
        # These two forms may hold spaces: Python's `File "a b.py", line 3`, and `a b.c:3: error`.
        found.append((line.partition('File "')[2].partition('", line ')[0], True))
        found.append(_split_place(line.strip()))
        words = line.translate(_BLANKED).split()
        for word, following in zip(words, [*words[1:], ""], strict=False):
            name, has_place = _split_place(word)
            found.append((name, has_place or f"{word}({following}," in line))
    return [(name, place) for name, place in found if _may_be_path(name)]


def _split_place(word: str) -> tuple[str, bool]:
    """`a.py:12:3` and `a.py::test_b` name `a.py`, and a place in it."""
    drive, rest = os.path.splitdrive(word)
    name, _, place = rest.partition(":")
    return drive + name.rstrip("."), place[:1].isdigit() or place[:1] == ":"


def _may_be_path(name: str) -> bool:
    # Looking up `//host/share` would reach out over the network on Windows.
    is_remote = name.startswith(("//", "\\\\"))
    return ("." in name or "/" in name) and len(name) <= _MAX_NAME and not is_remote


def _existing(names: list[str], folders: list[str]) -> list[str]:
    found = []
    for name in list(dict.fromkeys(names))[:_MAX_NAMES]:
        paths = (os.path.normpath(os.path.join(folder, name)) for folder in folders)
        found.append(next(filter(os.path.isfile, paths), ""))
    return [path for path in dict.fromkeys(found) if path]
