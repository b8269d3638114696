"""Fields of a host's JSON. No host promises a format, so each is taken through one of these."""

from typing import Any

from knowledge_graph.runtime import localfiles


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def object_in(value: object) -> dict[str, Any]:
    """The object that a field holds as JSON text."""
    return localfiles.parse_object(text(value).encode("utf-8", "replace"))


def first_text(fields: dict[str, Any], *keys: str) -> str:
    return next(filter(None, (text(fields.get(key)) for key in keys)), "")


def blocks(content: object) -> list[dict[str, Any]]:
    """A message's content, which is a list of blocks or else plain text."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else mappings(content)


def text_in(content: object) -> str:
    return "\n".join(filter(None, (text(block.get("text")) for block in blocks(content))))


def seconds(value: object) -> float:
    """An ISO 8601 time or a count of milliseconds, as seconds; 0 for anything else."""
    from datetime import datetime

    try:
        if isinstance(value, (int, float)):
            found = value / 1000
        else:
            found = datetime.fromisoformat(text(value)).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0
    return found if 0 < found < 1e10 else 0
