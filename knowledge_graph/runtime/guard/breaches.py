"""Which checks a shell command or a changed path sets off."""

from __future__ import annotations

import os

from knowledge_graph.runtime.commands import matching, shell
from knowledge_graph.runtime.events import READ
from knowledge_graph.runtime.project import ROOT_MODULE, lineage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.commands.shellwords import Command
    from knowledge_graph.runtime.guard.checks import Check
    from knowledge_graph.runtime.project import Project

_MOST_MATCHES = 200
_DRY_OPTIONS = ("--help", "--version", "--dry-run", "--just-print", "--collect-only")


def command_run(
    project: Project, check: Check, commands: list[tuple[str, Command]], cwd: str
) -> str:
    """Which of the check's commands is among `commands`, in one of its modules; else nothing."""
    for words in check.values("command"):
        for folder, command in runs_of(words, commands):
            if ROOT_MODULE in check.modules or _is_inside(project, check, command, cwd, folder):
                return words
    return ""


def runs_of(words: str, commands: list[tuple[str, Command]]) -> list[tuple[str, Command]]:
    words = matching.in_posix(words)
    # Parsing the words of hundreds of rules would be most of a hook's time.
    likely = [each for each in commands if each[1].wrappers or shell.program(each[1]) in words]
    wanted = matching.named(words) if likely else None
    return [each for each in likely if wanted and matching.is_run_by(wanted, each[1])]


def has_passed(check: Check, line: str, output: str) -> bool:
    """Whether `line`, which ended well, ran the check's step after its own edits, with success."""
    from knowledge_graph.runtime.commands import runs

    commands, wanted = shell.commands(line), matching.named(check.meta["run"])
    if not wanted:
        return False
    # `uv run pytest` pays for `pytest`, though a rule against the one is none against the other.
    for each in (wanted, *(command for _, command in commands)):
        each.words = runs.without_runner(each.words) if each.words else []
    places = [n for n, (_, each) in enumerate(commands) if matching.is_run_by(wanted, each)]
    if not places:
        return False
    at = places[-1]
    step = commands[at][1]
    dry = {*_DRY_OPTIONS, *(["-n"] if shell.program(step) == "make" else [])} - {*wanted.words}
    if step.end in ("&", "||") or dry.intersection(step.words):
        return False
    for folder, command in commands[at + 1 :]:
        edited = [typed for kind, typed in shell.files_of(command) if kind != READ]
        if check.matching("when", [shell.Access("", folder, each).path for each in edited]):
            return False
    if all(command.end == "&&" for _, command in commands[at:-1]):
        return True
    # Behind a pipe or a semicolon, a failure shows only in the output.
    from knowledge_graph.runtime.commands import diagnostics

    return "make: ***" not in output and not diagnostics.problems(output, guess=False)


def protected_below(project: Project, check: Check, folder: str) -> str:
    """A path that the check protects, and that would go if `folder` were removed; else nothing."""
    from knowledge_graph.runtime import globs

    for glob in check.values("protect"):
        for base in map(globs.base, globs.alternatives(glob)):
            if folder in lineage(base) and os.path.lexists(project.path(base)):
                return base
    return ""


def changed_by(line: str, cwd: str) -> list[tuple[str, bool]]:
    """The absolute paths that `line` is about to change, and whether each is removed."""
    found = []
    for access in shell.changes(line):
        folder = os.path.join(cwd, os.path.expanduser(access.folder))
        path = os.path.join(folder, os.path.expanduser(access.typed))
        # Where a variable leads is unknown, though `gen/$name` is surely in `gen`.
        if "$" in access.folder or access.typed.startswith("$"):
            continue
        is_removed = access.kind == shell.REMOVED
        if not is_removed and os.path.isdir(path):  # The target of a copy.
            path = os.path.join(path, "*")
        found += [(each, is_removed) for each in _expanded(path, is_removed)]
    return found


def _expanded(path: str, is_removed: bool) -> list[str]:
    if "*" not in path and "?" not in path:
        return [path] if not is_removed or os.path.lexists(path) or "$" in path else []
    if path.endswith(f"{os.sep}*") and not is_removed:
        return [path]
    import glob

    return sorted(glob.glob(path))[:_MOST_MATCHES]


def _is_inside(project: Project, check: Check, command: Command, cwd: str, folder: str) -> bool:
    """Whether it runs in one of the check's modules, or names something there."""
    start = os.path.join(cwd, os.path.expanduser(folder))
    named = (os.path.join(start, word.rpartition("=")[2]) for word in command.words)
    places = (project.relative(path) for path in (start, *named) if os.path.exists(path))
    return any(place and check.covers(place) for place in places)
