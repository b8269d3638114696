"""Which files a shell command reads and writes, judged from its text alone."""

import os
import sys

from knowledge_graph.runtime.commands import shellwords
from knowledge_graph.runtime.events import CREATED, EDITED, READ

# For each program, the options that are followed by a value and not by a file.
_VIEWERS = {
    "cat": "",
    "bat": "-r -l --line-range",
    "head": "-n -c",
    "tail": "-n -c",
    "nl": "-b -w -s -v",
    "less": "",
    "more": "",
    "diff": "-U",
}
# These take a script or a pattern first, unless an option gives it.
_SCRIPTED = {
    "grep": "-e -f -A -B -C -m --include --exclude",
    "egrep": "-e -f -A -B -C -m",
    "rg": "-e -f -A -B -C -m -g -t -T --glob --type",
    "sed": "-e -f",
    "gsed": "-e -f",
    "awk": "-f -F -v",
    "jq": "-f",
    "perl": "-e",
}
_WRITERS = {"tee": EDITED, "touch": CREATED}
_KEYWORDS = ("!", "{", "if", "then", "elif", "else", "do", "while", "until")
_PREFIXES = (*_KEYWORDS, "time", "env", "sudo", "command", "exec", "nice", "nohup")
_SHELLS = ("sh", "bash", "zsh", "dash")
_OUTPUTS = (">", ">>", ">|", "&>", "&>>")
_MAX_NESTING = 3


class Access:
    """A file as typed, which may be a glob, and the `folder` that earlier `cd`s had led to."""

    def __init__(self, kind: str, folder: str, typed: str) -> None:
        self.kind = kind
        self.folder = folder
        self.typed = typed

    @property
    def path(self) -> str:
        """Absolute, or relative to where the command started."""
        return os.path.normpath(os.path.join(self.folder, self.typed)).replace(os.sep, "/")


def accesses(line: str) -> list[Access]:
    """Each read and write, with an event's kind. Nothing is looked up on disk."""
    return [
        Access(kind, folder, _native(typed))
        for folder, command in commands(line)
        for kind, typed in files_of(command)
        if typed and typed != "-" and not typed.startswith(("$", "/dev/"))
    ]


def commands(line: str, start: str = "", depth: int = 0) -> list[tuple[str, shellwords.Command]]:
    """Each command with the folder it runs in, less wrappers such as `sh -c` and `sudo`."""
    found = []
    folders = [start]
    for command in shellwords.split(line):
        words = command.words = _without_prefixes(command.words)
        name = program(command)
        if (
            name in _SHELLS
            and len(words) > 2
            and words[1] in ("-c", "-lc")
            and depth < _MAX_NESTING
        ):
            found += commands(words[2], folders[-1], depth + 1)
        elif name in ("cd", "pushd") and len(words) > 1:
            folders[-1] = os.path.normpath(os.path.join(folders[-1], _native(words[-1])))
        elif words or command.redirects:
            found.append((folders[-1], command))
        if command.end == "(":
            folders.append(folders[-1])
        elif command.end == ")" and len(folders) > 1:
            folders.pop()
    return found


def program(command: shellwords.Command) -> str:
    typed = command.words[0] if command.words else ""
    return typed.rpartition("/")[2].rpartition("\\")[2].removesuffix(".exe")


def _native(path: str) -> str:
    """Git Bash, in which agents run commands on Windows, writes `C:/src` as `/c/src`."""
    if sys.platform == "win32" and path[:1] == "/" and path[1:2].isalpha() and path[2:3] in "/":
        return f"{path[1].upper()}:/{path[3:]}"
    return path


def _without_prefixes(words: list[str]) -> list[str]:
    for index, word in enumerate(words):
        name, assigns, _ = word.partition("=")
        if word not in _PREFIXES and not (assigns and name.isidentifier()):
            return words[index:]
    return []


def files_of(command: shellwords.Command) -> list[tuple[str, str]]:
    """The kind of each use of a file by one command, and the file as typed."""
    found = _of_program(program(command), command.words[1:])
    found += [(READ, target) for operator, target in command.redirects if operator == "<"]
    return found + [(EDITED, to) for operator, to in command.redirects if operator in _OUTPUTS]


def _of_program(name: str, arguments: list[str]) -> list[tuple[str, str]]:
    if name == "git" and arguments[:1] == ["mv"]:
        name, arguments = "mv", arguments[1:]
    valued = _VIEWERS.get(name) or _SCRIPTED.get(name, "")
    options, operands = _parse(arguments, valued.split())
    if name in _VIEWERS:
        return [(READ, path) for path in operands]
    if name in _WRITERS:
        return [(_WRITERS[name], path) for path in operands]
    if name in ("cp", "mv") and len(operands) > 1:
        return [(CREATED, path) for path in _destinations(operands[:-1], operands[-1])]
    if name not in _SCRIPTED:
        return []
    in_place = name in ("sed", "gsed", "perl") and any(map(_is_in_place, options))
    operands = [word for word in operands if word]  # BSD's `sed -i ''` leaves an empty one.
    paths = operands if "-e" in options or "-f" in options else operands[1:]
    return [(EDITED if in_place else READ, path) for path in paths]


def _parse(arguments: list[str], valued: list[str]) -> tuple[list[str], list[str]]:
    """The options, less their values, and the operands."""
    options: list[str] = []
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        if word == "--":
            operands += words
        elif word.startswith("-"):
            options.append(word)
            if word in valued:
                next(words, None)
        else:
            operands.append(word)
    return options, operands


def _is_in_place(option: str) -> bool:
    letters = option[1:].partition(".")[0]
    return option.startswith("--in-place") or (len(letters) <= 5 and "i" in letters)


def _destinations(sources: list[str], target: str) -> list[str]:
    if len(sources) == 1 and not target.endswith(("/", ".")):
        return [target]
    return [os.path.join(target, os.path.basename(source)) for source in sources]
