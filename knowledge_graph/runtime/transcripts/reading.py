"""Reading a transcript file without being told which host wrote it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from knowledge_graph.runtime.transcripts import claude, codex, copilot, cursor, gemini, qwen
from knowledge_graph.runtime.transcripts.rows import Rows
from knowledge_graph.runtime.transcripts.turns import Origin, Turn

# In the order in which they are asked: Claude Code's would take Qwen Code's rows for its own.
_ADAPTERS = (codex, copilot, gemini, qwen, claude, cursor)
_TURNS: dict[str, Callable[[Rows], Iterator[Turn]]] = {each.HOST: each.turns for each in _ADAPTERS}
_OPENING_ROWS = 200


def origin_of(path: str) -> Origin | None:
    """Whose transcript this is, or None if its opening rows do not say. Raises OSError."""
    for _, row in islice(Rows(path), _OPENING_ROWS):
        for adapter in _ADAPTERS:
            found: Origin | None = adapter.origin(path, row)
            if found:
                return found
    return None


def turns_of(origin: Origin, rows: Rows) -> Iterator[Turn]:
    return completed(origin, _TURNS[origin.host](rows))


def completed(origin: Origin, turns: Iterable[Turn]) -> Iterator[Turn]:
    """Turns with what only the transcript's origin can tell."""
    for turn in turns:
        if turn.role == "user" and origin.agent:
            yield turn._replace(role="assistant")  # A subagent's prompts come from its parent.
        else:
            yield turn
