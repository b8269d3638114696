"""Failed commands in a session, each with what made it pass."""

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.commands import runs, shell
from knowledge_graph.runtime.text import tokens
from knowledge_graph.runtime.transcripts.turns import Turn, in_posix

# Further on, too much else has happened to say what the fix was.
_MAX_CALLS = 30
_MAX_FILES = 3

_RUNNER = re.compile(r"^(?:p?npm|yarn|bun|python[\d.]*|pip3?) ")
_SETUP = re.compile(r"\b(?:install|ci|add|sync|generate|codegen|migrate|build|up|tidy)\b")


@dataclass
class Repair:
    failure: Turn
    command: str
    files: list[str] = field(default_factory=list)  # edited before it passed
    setup: str = ""  # a command that was run before it passed
    variant: str = ""  # what passed in its place
    calls: int = 0

    @property
    def remedy(self) -> str:
        if self.variant:
            return f"run `{tokens.shorten(self.variant, 30)}` instead"
        steps = [f"editing {', '.join(f'`{path}`' for path in self.files)}"] if self.files else []
        steps += [f"running `{tokens.shorten(self.setup, 25)}`"] if self.setup else []
        return f"it was fixed by {' and '.join(steps)}"


def remedy_of(failure: Turn, later: Iterable[Turn]) -> str:
    """What made a failed command pass in the end, if the turns after it show that."""
    command = _essence(in_posix(failure.tool, failure.text))
    found = repairs(chain([failure], later))
    return next((each.remedy for each in found if each.command == command), "")


def repairs(turns: Iterable[Turn]) -> Iterator[Repair]:
    failing: dict[str, Repair] = {}
    for turn in (each for each in turns if each.role == "tool"):
        command = _essence(in_posix(turn.tool, turn.text)) if turn.action == "command" else ""
        if turn.failed and command:
            failing[command] = Repair(turn, command)  # What was tried so far was not the fix.
        elif not turn.failed:
            for repair in list(failing.values()):
                if _ends(repair, turn, command):
                    del failing[repair.command]
                    if _is_explained(repair):
                        yield repair


def _ends(repair: Repair, turn: Turn, command: str) -> bool:
    """Add a call that did not fail to the repair, and say whether that is now over."""
    repair.calls += 1
    passed = command and turn.failed is False
    if passed and not (repair.files or repair.setup) and _is_variant(repair.command, command):
        repair.variant = command
        return True
    if passed and runs.covers(runs.of(command), runs.of(repair.command), []):
        return True
    if passed and _SETUP.search(command):
        repair.setup = command
    elif turn.action in ("edit", "command"):
        edited = (path for path in turn.paths if not filekinds.is_generated(path))
        repair.files = list(dict.fromkeys([*repair.files, *edited]))
    return repair.calls > _MAX_CALLS


def _is_explained(repair: Repair) -> bool:
    has_fix = repair.variant or repair.setup or repair.files
    return bool(has_fix) and len(repair.files) <= _MAX_FILES and repair.calls <= _MAX_CALLS


def _essence(line: str) -> str:
    """A command line less its `cd`, redirections and filters; nothing for a script."""
    commands = [] if "\n" in line else [command for _, command in shell.commands(line)]
    acting = (c for c in commands if c.words and runs.of(shlex.join(c.words)))
    return " && ".join(shlex.join(command.words) for command in acting)


def _is_variant(failed: str, passed: str) -> bool:
    """`uv run pytest` for `pytest`, or `pnpm test` for `npm test`."""
    is_wrapped = "&&" not in passed and passed.endswith((f" {failed}", f"/{failed}"))
    return is_wrapped or (failed != passed and _RUNNER.sub("", failed) == _RUNNER.sub("", passed))
