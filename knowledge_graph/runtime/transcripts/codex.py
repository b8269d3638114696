"""Codex rollouts: completed items, or in older files the model's own calls and their outputs."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from knowledge_graph.runtime.fields import first_text, mapping, object_in, seconds, text, text_in
from knowledge_graph.runtime.transcripts.rows import Row
from knowledge_graph.runtime.transcripts.turns import (
    Origin,
    Turn,
    added,
    spoken,
    tool_call,
    with_outcome,
)

HOST = "codex"

_CALLS = ("function_call", "custom_tool_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
# The script that wraps calls in code mode, and polling: their effects have items of their own.
_WRAPPERS = ("exec", "wait", "write_stdin")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)", re.MULTILINE)


def origin(path: str, row: Row) -> Origin | None:
    meta = mapping(row.get("payload"))
    thread = text(meta.get("id"))
    if row.get("type") != "session_meta" or not thread:
        return None
    parent = text(meta.get("parent_thread_id"))
    session = (text(meta.get("session_id")) or parent) if parent else thread
    branch = text(mapping(meta.get("git")).get("branch"))
    return Origin(HOST, session, text(meta.get("cwd")), thread if parent else "", branch)


def turns(rows: Iterable[tuple[int, Row]]) -> Iterator[Turn]:
    waiting: dict[str, Turn] = {}
    last_said = ("", "")
    for offset, row in rows:
        payload, time = mapping(row.get("payload")), seconds(row.get("timestamp"))
        item = mapping(payload.get("item")) if payload.get("type") == "item_completed" else {}
        if said := _message(row, item or payload, time):
            # One message is written up to three times, in the old forms and the new.
            if (said.role, said.text) != last_said:
                last_said = said.role, said.text
                if said.role == "user":
                    yield from waiting.values()
                    waiting.clear()
                yield said._replace(restart=offset if said.role == "user" else 0)
        elif done := _completed(item, time):
            waiting.pop(text(item.get("id")), None)
            yield done
        elif row.get("type") == "response_item":
            yield from _call_or_output(payload, time, waiting)
    yield from waiting.values()


def _message(row: Row, fields: Row, time: float) -> Turn | None:
    kind = fields.get("role") if row.get("type") == "response_item" else fields.get("type")
    words = text_in(fields.get("content") or fields.get("message"))
    if kind in ("user", "user_message", "UserMessage"):
        return next(spoken("user", words, time), None)
    if kind in ("assistant", "agent_message", "AgentMessage"):
        return next(spoken("assistant", words, time), None)
    return None


def _completed(item: Row, time: float) -> Turn | None:
    kind, failed = item.get("type"), item.get("status") == "failed"
    if kind == "CommandExecution":
        folder = _folder(text(item.get("cwd")))
        call = tool_call("shell", {"command": item.get("command")}, time, folder)
        failed = failed or bool(item.get("exit_code"))
        return with_outcome(call, failed, text(item.get("aggregated_output")))
    if kind == "FileChange":
        changes = {path: mapping(each) for path, each in mapping(item.get("changes")).items()}
        paths = tuple(text(each.get("move_path")) or path for path, each in changes.items())
        new = "\n".join(filter(None, map(_new_text, changes.values())))
        call = Turn("tool", new, time, "apply_patch", "edit", paths)
        return with_outcome(call, failed, text(item.get("stderr")))
    if kind == "McpToolCall":
        name = f"mcp__{text(item.get('server'))}__{text(item.get('tool'))}"
        call = tool_call(name, item.get("arguments"), time, "")
        return with_outcome(call, failed, text_in(mapping(item.get("result")).get("content")))
    return None


def _new_text(change: Row) -> str:
    if change.get("type") == "add":
        return text(change.get("content"))
    return added(text(change.get("unified_diff")))


def _call_or_output(payload: Row, time: float, waiting: dict[str, Turn]) -> Iterator[Turn]:
    """Also finds the patches that did not apply, for which no item is written."""
    call_id, name = text(payload.get("call_id")), text(payload.get("name"))
    if payload.get("type") in _CALLS and name not in _WRAPPERS:
        written = first_text(payload, "arguments", "input")
        waiting[call_id] = tool_call(name, object_in(written) or written, time, "")
    elif payload.get("type") in _OUTPUTS and (call := waiting.pop(call_id, None)):
        yield _outcome(call, text_in(payload.get("output")))


def _outcome(call: Turn, output: str) -> Turn:
    if "metadata" in (wrapped := object_in(output)):
        code = mapping(wrapped["metadata"]).get("exit_code")
        return with_outcome(call, bool(code), text(wrapped.get("output")))
    header, found, printed = output.partition("\nOutput:\n")
    if found and (exited := _EXIT_CODE.search(header)):
        return with_outcome(call, exited[1] != "0", printed)
    refused = output.startswith("apply_patch verification failed")
    return with_outcome(call, True, output) if refused else call


def _folder(url: str) -> str:
    if not url.startswith("file://"):
        return url
    return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(url.removeprefix("file://")))
