"""Claude Code: `projects/<folder>/<session>.jsonl`, with calls and results in separate rows."""

import os
from collections.abc import Iterable, Iterator

from knowledge_graph.runtime.fields import blocks, mapping, seconds, text, text_in
from knowledge_graph.runtime.session.signals import typed
from knowledge_graph.runtime.transcripts.rows import Row
from knowledge_graph.runtime.transcripts.turns import Origin, Turn, spoken, tool_call, with_outcome

HOST = "claude"

_NOT_CONVERSATION = ("isMeta", "isCompactSummary", "isApiErrorMessage")
_DECLINED = ("The user doesn't want to", "[Request interrupted")
_UUID_LENGTH = 36


def origin(path: str, row: Row) -> Origin | None:
    if not (text(row.get("cwd")) and text(row.get("type"))):
        return None
    name = os.path.splitext(os.path.basename(path))[0]
    agent = (text(row.get("agentId")) or name) if row.get("isSidechain") else ""
    # A fork opens with its parent's rows, so the name that the host gave the file comes first.
    named_by_host = not agent and len(name) == _UUID_LENGTH
    session = name if named_by_host else text(row.get("sessionId")) or name
    return Origin(HOST, session, row["cwd"], agent, text(row.get("gitBranch")))


def turns(rows: Iterable[tuple[int, Row]]) -> Iterator[Turn]:
    waiting: dict[str, Turn] = {}
    for offset, row in rows:
        if any(row.get(flag) for flag in _NOT_CONVERSATION):
            continue
        if row.get("type") == "assistant":
            yield from _reply(row, waiting)
        elif row.get("type") == "user":
            yield from _results(row, waiting)
        if prompt := _prompt(row):
            yield from waiting.values()
            waiting.clear()
            turn = Turn("user", prompt, seconds(row.get("timestamp")), restart=offset)
            yield turn._replace(role="assistant") if row.get("isSidechain") else turn
    yield from waiting.values()


def _content(row: Row) -> list[Row]:
    return blocks(mapping(row.get("message")).get("content"))


def _prompt(row: Row) -> str:
    attachment = mapping(row.get("attachment"))
    # What the user types while the model is at work arrives as an attachment.
    if attachment.get("type") == "queued_command":
        return typed(text_in(attachment.get("prompt")))
    content = _content(row) if row.get("type") == "user" else []
    if any(block.get("type") == "tool_result" for block in content):
        return ""
    return "\n".join(filter(None, (typed(text(block.get("text"))) for block in content)))


def _reply(row: Row, waiting: dict[str, Turn]) -> Iterator[Turn]:
    time = seconds(row.get("timestamp"))
    for block in _content(row):
        if block.get("type") == "text":
            yield from spoken("assistant", text(block.get("text")), time)
        elif block.get("type") == "tool_use":
            name, folder = text(block.get("name")), text(row.get("cwd"))
            waiting[text(block.get("id"))] = tool_call(name, block.get("input"), time, folder)


def _results(row: Row, waiting: dict[str, Turn]) -> Iterator[Turn]:
    for block in _content(row):
        if block.get("type") != "tool_result":
            continue
        if call := waiting.pop(text(block.get("tool_use_id")), None):
            output = text_in(block.get("content"))
            if not output.startswith(_DECLINED):
                error = output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
                yield with_outcome(call, bool(block.get("is_error")), error)
