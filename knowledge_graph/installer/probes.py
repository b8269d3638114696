"""Starting a hook and the MCP server the way a host does. Each raises UserError on a failure."""

import asyncio
import json
import os
import subprocess
import tempfile
from typing import IO, TextIO, cast

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from knowledge_graph.core.errors import UserError
from knowledge_graph.installer import wiring
from knowledge_graph.runtime.project import Project

_SECONDS = 30


def fire_hook(project: Project, host: str) -> None:
    """The dispatcher knows this session: it answers, and logs nothing."""
    payload = {"hook_event_name": "PostToolUse", "session_id": "kg-doctor", "cwd": project.root}
    shell = wiring.shell_command(wiring.hook_script(host))
    try:
        done = subprocess.run(
            [shell["command"], *shell["args"]],
            input=json.dumps(payload),
            cwd=project.root,
            env=os.environ | {"CLAUDE_PROJECT_DIR": project.root},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UserError(f"could not be run ({error})") from error
    if "knowledge-graph: ready" not in done.stdout:
        raise UserError(_failure("gave no answer", done.stderr))


def server_tools(project: Project) -> list[str]:
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            tools = asyncio.run(asyncio.wait_for(_list_tools(project, log), _SECONDS))
        except Exception as error:  # The SDK wraps whatever went wrong in nested groups.
            log.seek(0)
            raise UserError(_failure("did not finish the handshake", log.read())) from error
    if not tools:
        raise UserError("offers no tools")
    return tools


async def _list_tools(project: Project, log: IO[str]) -> list[str]:
    server = StdioServerParameters(**wiring.server_command(), cwd=project.root)
    async with Client(stdio_client(server, errlog=cast(TextIO, log))) as client:
        return [tool.name for tool in (await client.list_tools()).tools]


def _failure(what: str, stderr: str) -> str:
    lines = stderr.strip().splitlines()
    return f"{what} ({lines[-1]})" if lines else what
