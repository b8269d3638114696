"""The latest shell commands of agents, in outline, on which a new check is tried out."""

from __future__ import annotations

import os
import time

from knowledge_graph.runtime import jsonio, localfiles
from knowledge_graph.runtime.commands import shell
from knowledge_graph.runtime.text import masking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.commands.shellwords import Command
    from knowledge_graph.runtime.project import Project

FILE = "commands.jsonl"

_KEPT_BYTES = 250_000
_MOST_COMMANDS = 20
_MOST_WORDS = 16
_LONGEST_WORD = 60
_UNSAFE = frozenset(" \t\r\n'\"\\;&|()<>`#")


class Ran:
    """A shell command of the past. `cwd` is absolute."""

    def __init__(self, line: str, cwd: str, session: str, seconds: float) -> None:
        self.line = line
        self.cwd = cwd
        self.session = session
        self.seconds = seconds


def add(project: Project, line: str, cwd: str, session: str) -> None:
    """Quoted or printed text, here-documents and secrets are left out."""
    parts, folder = [], ""
    for entered, command in shell.commands(line)[:_MOST_COMMANDS]:
        if entered != folder:
            parts.append(f"cd {_plain(os.path.normpath(os.path.join(cwd, entered)))}")
            folder = entered
        parts.append(_outline(command, os.path.join(cwd, entered)))
    record = {"t": int(time.time()), "s": session, "cwd": cwd, "cmd": "; ".join(parts)}
    path = os.path.join(project.make_data_folder(), FILE)
    localfiles.append_lines(path, [jsonio.dumps(record)])
    localfiles.keep_last(path, _KEPT_BYTES)


def read(project: Project) -> list[Ran]:
    """Oldest first."""
    found = []
    for row in localfiles.read(os.path.join(project.data, FILE)).splitlines():
        record = localfiles.parse_object(row)
        if isinstance(record.get("t"), int):
            line, cwd, session = (str(record.get(key)) for key in ("cmd", "cwd", "s"))
            found.append(Ran(line, cwd, session, record["t"]))
    return found


def _outline(command: Command, folder: str) -> str:
    # `timeout` would take the program for its duration.
    wrappers = [word for word in command.wrappers if not word.endswith("timeout")]
    words = [*wrappers, *command.words[:_MOST_WORDS]]
    # What is printed may be a password for the next command, which is outlined apart.
    if len(command.words) > 1 and os.path.basename(command.words[0]) in ("echo", "printf"):
        words = [*wrappers, command.words[0], "…"]
    for operator, target in command.redirects:
        if operator in (">", ">>") and not target.startswith("/dev/"):
            words += [operator, target]
    words = [word if word in (">", ">>") else _plain(word) for word in words]
    # A name such as `auth/token.py` would have the masker load `re`, which doubles a hook's time.
    unnamed = " ".join(word for word in words if not _is_path(folder, word))
    return " ".join(words) if masking.mask(unnamed) == unnamed else masking.mask(" ".join(words))


def _is_path(folder: str, word: str) -> bool:
    return ("/" in word or "." in word) and os.path.exists(os.path.join(folder, word))


def _plain(word: str) -> str:
    is_short = len(word.rpartition("/")[2]) <= _LONGEST_WORD
    return word if word and is_short and _UNSAFE.isdisjoint(word) else "…"
