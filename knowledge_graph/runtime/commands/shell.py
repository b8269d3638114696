"""Which files a shell command reads and writes, judged from its text alone."""

import os
import sys

from knowledge_graph.runtime.commands import shellwords
from knowledge_graph.runtime.events import CREATED, EDITED, READ

REMOVED = "removed"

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
_WRITERS = {
    **dict.fromkeys(("touch", "new-item"), CREATED),
    **dict.fromkeys(("tee", "tee-object", "out-file", "export-csv"), EDITED),
    **dict.fromkeys(("set-content", "add-content", "clear-content"), EDITED),
}
_KEYWORDS = ("!", "{", "if", "then", "elif", "else", "do", "while", "until")
# These run the command that follows them.
_WRAPPERS = {
    "sudo": "-u -g -C -D -p --user --group",
    "doas": "-u",
    "env": "-u -C --unset",
    "time": "-f -o",
    "timeout": "-k -s --kill-after --signal",
    "gtimeout": "-k -s",
    "nice": "-n",
    "stdbuf": "-i -o -e",
    "xargs": "-I -J -n -P -L -d -a -s -E",
    "exec": "-a",
    "command": "",
    "nohup": "",
}
_SHELLS = ("sh", "bash", "zsh", "dash")
_WINDOWS_SHELLS = ("pwsh", "powershell", "cmd")
_REMOVERS = {"rm": "", "unlink": "", "rmdir": "", "truncate": "-s -r", "mv": "-t"}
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


def changes(line: str) -> list[Access]:
    """Each write, and each file or folder that is removed, emptied or moved away."""
    found = [access for access in accesses(line) if access.kind != READ]
    for folder, command in commands(line):
        found += [Access(REMOVED, folder, _native(typed)) for typed in _removed(command) if typed]
    return found


def commands(line: str, start: str = "", depth: int = 0) -> list[tuple[str, shellwords.Command]]:
    """Each command with the folder it runs in, less wrappers such as `sh -c` and `sudo`."""
    found = []
    folders = [start]
    pushed: list[str] = []
    for command in shellwords.split(line):
        _unwrap(command)
        words, name = command.words, program(command)
        if depth < _MAX_NESTING and (script := _script(command)):
            inner = commands(script, folders[-1], depth + 1)
            for _, each in inner:
                each.wrappers += command.wrappers
                each.end = each.end or command.end
            found += inner
            if command.redirects:
                command.words = []
                found.append((folders[-1], command))
        elif name in ("cd", "pushd") and len(words) > 1:
            pushed += folders[-1:] if name == "pushd" else []
            folders[-1] = os.path.normpath(os.path.join(folders[-1], _native(words[-1])))
        elif name == "popd" and pushed:
            folders[-1] = pushed.pop()
        elif words or command.redirects or command.wrappers:
            found.append((folders[-1], command))
        if command.end == "(":
            folders.append(folders[-1])
        elif command.end == ")" and len(folders) > 1:
            folders.pop()
    return found


def program(command: shellwords.Command) -> str:
    typed = command.words[0] if command.words else ""
    return _name(typed)


def _name(typed: str) -> str:
    return typed.rpartition("/")[2].rpartition("\\")[2].removesuffix(".exe")


def _native(path: str) -> str:
    """Git Bash, in which agents run commands on Windows, writes `C:/src` as `/c/src`."""
    if sys.platform == "win32" and path[:1] == "/" and path[1:2].isalpha() and path[2:3] in "/":
        return f"{path[1].upper()}:/{path[3:]}"
    return path


def _unwrap(command: shellwords.Command) -> None:
    """Move what only leads up to the program from the command's words to its wrappers."""
    words = command.words
    while words and words[:2] not in (["command", "-v"], ["command", "-V"]):
        name, assigns, _ = words[0].partition("=")
        if words[0] in _KEYWORDS:
            del words[0]
        elif assigns and name.isidentifier():
            command.wrappers.append(words.pop(0))
        elif (name := _name(words[0])) in _WRAPPERS:
            command.wrappers.append(name)
            del words[0]
            while words and words[0].startswith("-"):
                del words[: 2 if words[0] in _WRAPPERS[name].split() else 1]
            if name.endswith("timeout"):
                del words[:1]
        else:
            break


def _script(command: shellwords.Command) -> str:
    """The text that `sh -c`, `pwsh -c` or `eval` is to run; empty for any other command."""
    if program(command) in _WINDOWS_SHELLS:
        from knowledge_graph.runtime.commands import powershell

        return powershell.script_of(command.words[1:])
    if program(command) == "eval":
        return " ".join(command.words[1:])
    words = command.words[1:] if program(command) in _SHELLS else []
    takes_text = False
    while words and words[0].startswith("-"):
        letters = "" if words[0].startswith("--") else words[0]
        takes_text = takes_text or "c" in letters
        words = words[2 if letters.endswith("o") else 1 :]
    return words[0] if words and takes_text else ""


def _removed(command: shellwords.Command) -> list[str]:
    name, arguments = program(command), command.words[1:]
    if name == "git" and arguments[:1] in (["rm"], ["mv"]) and "--cached" not in arguments:
        name, arguments = arguments[0], arguments[1:]
    if name not in _REMOVERS:
        return []
    options, operands = _parse(arguments, _REMOVERS[name].split())
    return operands[:-1] if name == "mv" and "-t" not in options else operands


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
    if name == "dd":
        return [(EDITED, word[3:]) for word in operands if word.startswith("of=")]
    if name in ("cp", "mv") and "-t" in arguments[:-1]:
        target = arguments[arguments.index("-t") + 1]
        operands = [*(word for word in operands if word != target), f"{target}/"]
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
