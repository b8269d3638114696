"""The server: every group of tools and the resources, bound to one project."""

from typing import Any

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ResourceError, ResourceNotFoundError, ToolError
from mcp.types import INVALID_PARAMS, CallToolResult, InputRequiredResult

from knowledge_graph import __version__
from knowledge_graph.runtime.project import Project
from knowledge_graph.sessions import catalog

from . import (
    entry_tools,
    graph_tools,
    history_tools,
    resources,
    search_tools,
    session_tools,
    status_tools,
)
from .binding import bound
from .stdio import Server

TOOLS = (
    *search_tools.TOOLS,
    *history_tools.TOOLS,
    *status_tools.TOOLS,
    *session_tools.TOOLS,
    *entry_tools.TOOLS,
    *graph_tools.TOOLS,
)

# One line: Codex shows no more until tools are searched for, and may repeat it for every tool.
INSTRUCTIONS = (
    "This project's rules and history: kg_read_node before editing, kg_query to ask. When the user "
    "corrects you or states a lasting preference, call kg_remember with their words as `said`."
)


class _CallerAwareServer(Server):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        # The specification makes this a protocol error, where the SDK reports a failed call.
        if not self._tool_manager.get_tool(name):
            raise MCPError(code=INVALID_PARAMS, message=f"Unknown tool: {name}")
        meta = context.request_context.meta if context else None
        token = catalog.caller.set(str((meta or {}).get("sessionId") or ""))
        try:
            return await super().call_tool(name, arguments, context)
        finally:
            catalog.caller.reset(token)


def build(project: Project) -> Server:
    server = _CallerAwareServer(
        "knowledge-graph", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    for action, hints in TOOLS:
        # Hosts show the model structured content in place of the text, so there is none.
        server.add_tool(
            bound(action, project, ToolError), annotations=hints, structured_output=False
        )
    for uri, action in resources.RESOURCES.items():
        register = server.resource(uri, name=uri.split("/")[2], mime_type="text/markdown")
        register(bound(action, project, ResourceNotFoundError, ResourceError))
    return server
