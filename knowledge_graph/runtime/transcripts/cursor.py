"""Cursor: `agent-transcripts/<session>/<session>.jsonl`, with no results and no working folder."""

import os
import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from knowledge_graph.runtime.fields import blocks, mapping, seconds, text, text_in
from knowledge_graph.runtime.transcripts.rows import Row
from knowledge_graph.runtime.transcripts.turns import Origin, Turn, spoken, tool_call

HOST = "cursor"

_QUERY = re.compile(r"<user_query>(.*?)(?:</user_query>|\Z)", re.DOTALL)
_TIMESTAMP = re.compile(r"<timestamp>([^<]*)</timestamp>")
_SPELLED_OUT = re.compile(r"\b(\w{3})\w* (\d+), (\d{4}),? (\d+:\d\d [AP]M)(?: \(UTC([+-]\d+))?")


def origin(path: str, row: Row) -> Origin | None:
    if row.get("role") not in ("user", "assistant") or not mapping(row.get("message")):
        return None
    folder, name = os.path.split(os.path.splitext(path)[0])
    parent, kind = os.path.split(folder)
    if kind == "subagents":
        return Origin(HOST, os.path.basename(parent), "", name)
    return Origin(HOST, name, "")


def turns(rows: Iterable[tuple[int, Row]]) -> Iterator[Turn]:
    time = 0.0
    for offset, row in rows:
        content = mapping(row.get("message")).get("content")
        if row.get("role") == "user":
            message = text_in(content)
            time = _time_in(message) or time
            query = _QUERY.search(message)
            prompt = query[1] if query else _TIMESTAMP.sub("", message)
            yield from spoken("user", prompt, time, offset)
        elif row.get("role") == "assistant":
            for block in blocks(content):
                if block.get("type") == "tool_use":
                    yield tool_call(text(block.get("name")), block.get("input"), time, "")
                else:
                    yield from spoken("assistant", text(block.get("text")), time)


def _time_in(message: str) -> float:
    """A tag such as `Tuesday, Jun 2, 2026, 11:20 AM (UTC+8)`, or one in ISO 8601."""
    tag = _TIMESTAMP.search(message)
    if not tag or not (parts := _SPELLED_OUT.search(tag[1])):
        return seconds(tag and tag[1].strip())
    written = f"{' '.join(parts.groups()[:4])} {int(parts[5] or 0):+03}00"
    try:
        return datetime.strptime(written, "%b %d %Y %I:%M %p %z").timestamp()
    except ValueError:
        return 0
