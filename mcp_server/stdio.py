"""Serving on stdin and stdout, with two answers that the SDK does not give.

They are to a line that is no JSON object, and to requests that are under way when stdin ends.
"""

import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import (
    INVALID_REQUEST,
    PARSE_ERROR,
    ErrorData,
    JSONRPCError,
    JSONRPCRequest,
    JSONRPCResponse,
)
from pydantic import ValidationError

_NOT_JSON = ErrorData(code=PARSE_ERROR, message="Parse error: send one JSON message a line.")
_NO_OBJECT = ErrorData(code=INVALID_REQUEST, message="Invalid request: send one object a line.")
_LAST_ANSWERS_SECONDS = 10
_QUEUED_SECONDS = 0.05


class _Unanswered:
    """The ids of the requests under way."""

    def __init__(self) -> None:
        self._answered: dict[str, anyio.Event] = {}

    def received(self, message: object) -> None:
        if isinstance(message, JSONRPCRequest):
            self._answered.setdefault(str(message.id), anyio.Event())
        elif getattr(message, "method", "") == "notifications/cancelled":
            self._settle(str((getattr(message, "params", None) or {}).get("requestId")))

    def sent(self, message: object) -> None:
        if isinstance(message, JSONRPCResponse | JSONRPCError):
            self._settle(str(message.id))

    async def wait(self) -> None:
        with anyio.move_on_after(_LAST_ANSWERS_SECONDS):
            for answered in list(self._answered.values()):
                await answered.wait()

    def _settle(self, request: str) -> None:
        if answered := self._answered.pop(request, None):
            answered.set()


class Server(MCPServer):
    async def run_stdio_async(self) -> None:
        server = self._lowlevel_server
        sender, screened = anyio.create_memory_object_stream[SessionMessage | Exception]()
        replies, to_send = anyio.create_memory_object_stream[SessionMessage]()
        unanswered = _Unanswered()
        async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:
            tasks.start_soon(_screen, incoming, sender, outgoing, unanswered)
            tasks.start_soon(_send, to_send, outgoing, unanswered)
            await server.run(screened, replies, server.create_initialization_options())


async def _screen(incoming: Any, onward: Any, outgoing: Any, unanswered: _Unanswered) -> None:
    async with incoming, onward:
        async for item in _without_abandoned_probe(incoming):
            if isinstance(item, ValidationError) and (error := _unanswered_error(item)):
                reply = JSONRPCError(jsonrpc="2.0", id=None, error=error)
                await outgoing.send(SessionMessage(reply))
            else:
                unanswered.received(getattr(item, "message", None))
                await onward.send(item)
        await unanswered.wait()


async def _without_abandoned_probe(incoming: Any) -> AsyncIterator[Any]:
    """Copilot CLI gives a slow start up on `server/discover`, and sends `initialize` after it.

    The SDK would take the first as the choice of protocol, and then refuse the second.
    """
    opening: list[Any] = []
    with suppress(anyio.EndOfStream):
        opening.append(await incoming.receive())
        if _method(opening[0]) == "server/discover":
            with anyio.move_on_after(_QUEUED_SECONDS):
                while _method(opening[-1]) != "initialize":
                    opening.append(await incoming.receive())
    for item in opening[-1:] if opening and _method(opening[-1]) == "initialize" else opening:
        yield item
    async for item in incoming:
        yield item


def _method(item: object) -> str:
    return getattr(getattr(item, "message", None), "method", "")


async def _send(replies: Any, outgoing: Any, unanswered: _Unanswered) -> None:
    async with replies, outgoing:
        async for reply in replies:
            await outgoing.send(reply)
            unanswered.sent(reply.message)


def _unanswered_error(error: ValidationError) -> ErrorData | None:
    if error.errors()[0]["type"] == "model_type":
        return _NO_OBJECT
    return _NOT_JSON if _is_not_json(error) else None


def _is_not_json(error: ValidationError) -> bool:
    """The SDK does answer a request that only its own stricter parser refuses."""
    first = error.errors()[0]
    if first["type"] != "json_invalid" or not first["input"].strip():
        return False
    try:
        json.loads(first["input"])
    except (ValueError, RecursionError) as refusal:
        return isinstance(refusal, json.JSONDecodeError)
    return False
