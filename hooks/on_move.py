"""The agent entered or left a worktree: log where it is, as the MCP server is not told."""

from __future__ import annotations

from knowledge_graph.runtime import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .context import Context


def handle(context: Context) -> None:
    context.log([context.event(events.MOVED, "")])
