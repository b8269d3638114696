"""What every tool and resource shares. Each is a function of the project that returns text.

Its name, docstring and other parameters are its schema, which costs tokens in every session.
"""

import functools
import inspect
from collections.abc import Callable

from mcp.types import ToolAnnotations

from knowledge_graph.core import caches
from knowledge_graph.core.errors import EXPECTED, UserError
from knowledge_graph.core.files import printable
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import tokens

Action = Callable[..., str]
Tool = tuple[Action, ToolAnnotations]

REPLY_TOKENS = 2500
PAUSED = "knowledge-graph is paused in this project. Carry on without it; `kg resume` ends that."

# Codex asks for approval unless a tool only reads, or says that it neither destroys nor goes out.
READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
WRITES = ToolAnnotations(destructive_hint=False, open_world_hint=False)

_CUT = "The reply was cut here. Ask something narrower for the rest."


def bound(
    action: Action, project: Project, refusal: type[Exception], fault: type[Exception] | None = None
) -> Action:
    """`action` without its first parameter: off when paused, capped, and with readable errors.

    It raises `refusal`, or `fault` if that is given and the request is not to blame.
    """

    @functools.wraps(action)
    def run(**arguments: object) -> str:
        if project.is_paused():
            return PAUSED
        try:
            return capped(caches.repairing(lambda: action(project, **arguments)).split("\n"))
        except EXPECTED as error:
            kind = refusal if isinstance(error, UserError) else fault or refusal
            raise kind(tokens.shorten(printable(str(error)), 200)) from error

    signature = inspect.signature(action)
    parameters = list(signature.parameters.values())[1:]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__doc__ = " ".join((action.__doc__ or "").split())
    return run


def capped(lines: list[str], more: str = _CUT) -> str:
    """The lines that fit in a reply, and `more` if any were left out."""
    kept = tokens.fitting(lines, REPLY_TOKENS)
    if len(kept) < len(lines):
        room = REPLY_TOKENS - tokens.estimate(more) - 2
        kept = [*(tokens.fitting(lines, room) or [tokens.shorten(lines[0], room - 1)]), more]
    return printable("\n".join(kept))
