"""What is kept of a turn: masked, bounded in size, and with paths as the project names them."""

import functools
import os
import re
from collections.abc import Iterable, Iterator

from knowledge_graph.runtime import events
from knowledge_graph.runtime.commands import shell
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking, tokens
from knowledge_graph.runtime.transcripts.turns import Turn, in_posix

# The `tool` of what the model says once it has asked us something, until the next prompt.
OURS = "knowledge-graph"

MAX_MESSAGE_CHARS = 20_000
MAX_ERROR_CHARS = 1_500
MAX_PATHS = 50
_MAX_CALL_CHARS = {"plan": 6_000, "command": 600, "edit": 400}
_MAX_ARGUMENT_CHARS = 200
# Longer than any secret, so that one cut by the first, rough shortening is dropped by the second.
_MARGIN = 8_000
_GAP = "\n…\n"

_OWN_TOOL = re.compile(r"knowledge[-_]graph(?:_|-kg_)|^kg_")
_OWN_PROGRAMS = ("kg", "knowledge-graph")
_LAUNCHER = re.compile(r"^(?:ba)?sh .*/scripts/kg$")
_SECRETS_FILE = re.compile(r"(?:^|[/\\])(?:\.env[\w.-]*|[^/\\]*\.(?:env|pem|key)|\.netrc)$")
_REMOVED_WORKTREE = re.compile(r"^\.claude/worktrees/[^/]+/")


def kept(project: Project, start: str, turns: Iterable[Turn]) -> Iterator[Turn]:
    """The turns of a session begun in the folder `start`, less its calls to this product."""

    @functools.lru_cache(maxsize=4096)
    def relative(path: str) -> str:
        inside = project.relative(_encodable(path), start or None) or ""
        return masking.mask(_REMOVED_WORKTREE.sub("", inside))

    source = ""
    for turn in turns:
        if turn.role != "tool":
            source = "" if turn.role == "user" else source
            yield turn._replace(text=safe(turn.text, MAX_MESSAGE_CHARS), tool=source)
        elif _is_ours(turn):
            source = OURS
        else:
            paths = _written_by(turn) if turn.action == "command" else turn.paths
            hidden = any(_SECRETS_FILE.search(path) for path in paths)
            limit = _MAX_CALL_CHARS.get(turn.action, _MAX_ARGUMENT_CHARS)
            yield turn._replace(
                tool=safe(turn.tool, _MAX_ARGUMENT_CHARS),
                text="" if hidden else safe(turn.text, limit),
                error="" if hidden else safe(turn.error, MAX_ERROR_CHARS),
                paths=tuple(filter(None, map(relative, paths[:MAX_PATHS]))),
                folder="",
            )


def safe(text: str, limit: int) -> str:
    """`text` masked, with its middle left out if it is longer than `limit`."""
    rough = tokens.uncoloured(_encodable(tokens.ends(text, limit + 2 * _MARGIN, _GAP)))
    return tokens.ends(masking.mask(rough).strip(), limit, _GAP)


def _encodable(text: str) -> str:
    """JSON can hold half a surrogate pair, which neither SQLite nor the file system accepts."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode("utf-8")


def _is_ours(turn: Turn) -> bool:
    """A question put to us would otherwise be its own best answer."""
    if turn.action == "command":
        line = in_posix(turn.tool, turn.text[:_MARGIN])
        commands = shell.commands(line) if any(name in line for name in _OWN_PROGRAMS) else []
        return any(
            shell.program(command) in _OWN_PROGRAMS or _LAUNCHER.search(" ".join(command.words[:2]))
            for _, command in commands
        )
    return bool(_OWN_TOOL.search(turn.tool))


def _written_by(turn: Turn) -> tuple[str, ...]:
    line = in_posix(turn.tool, turn.text[:_MARGIN])
    found = (each for each in shell.accesses(line) if each.kind in events.WRITES)
    return tuple(os.path.join(turn.folder, each.path) for each in found if each.typed[0] != "~")
