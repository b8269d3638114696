"""The YAML at the top of a note or a node: read leniently, and changed one key at a time."""

import re
from collections.abc import Mapping
from typing import Any

from knowledge_graph.core.errors import UserError

# Three dashes before anything but a first key are a horizontal rule.
_NOTE_OPENING = re.compile(
    r"""\s*---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:[\w"' -]{1,80}:|\{|---))"""
)
_HOST_OPENING = re.compile(r"---[ \t]*\n(?=[\w-]+:|#|---)")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.M)
# A top-level key, with the indented lines and list items that belong to it.
_FIELD = re.compile(r"""^["']?(\w[\w -]*+)["']? *:.*\n(?:\n*(?:[ \t]|-[ \n]).*\n)*""", re.M)


def split(text: str, name: str, opens: re.Pattern[str] = _NOTE_OPENING) -> tuple[str, str]:
    """The front matter of `text`, without its fences, and the body."""
    if not (opening := opens.match(text)):
        return "", text
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise UserError(f"{name}: the front matter has no closing `---` line.")
    return text[opening.end() : closing.start()], text[closing.end() :]


def split_as_hosts(text: str) -> tuple[str, str]:
    """For a node or a skill, whose front matter is text unless it is on line 1 and closed."""
    try:
        return split(text, "", _HOST_OPENING)
    except UserError:
        return "", text


def join(front: str, body: str) -> str:
    return f"---\n{front}---\n{body}" if front else body


def fields(front: str, name: str) -> dict[str, Any]:
    """Its values as text, under keys spelled our way: `Applies_When` is `applies-when`."""
    from knowledge_graph.core import yamlio  # PyYAML loads slowly, and a current index needs none.

    written = yamlio.parse_mapping(front, name, first_line=2, typed=False) if front else {}
    return {yamlio.key_spelled(key): value for key, value in written.items()}


def changed(front: str, values: Mapping[str, object], name: str) -> str:
    """`front` with these keys set, or removed if empty. Other keys and comments keep their text."""
    from knowledge_graph.core import yamlio

    if front.lstrip(" ").startswith("{") or front.startswith(" "):
        front = _dumped(yamlio.parse_mapping(front, name))  # It has no line for each key.
    waiting = dict(values)

    def rewritten(found: re.Match[str]) -> str:
        key = yamlio.key_spelled(found[1])
        return _lines({found[1]: waiting.pop(key, None)}) if key in values else found[0]

    return _FIELD.sub(rewritten, front) + _lines(waiting)


def text_of(value: object) -> str:
    """A value on one line."""
    items = value if isinstance(value, list) else [value]
    found = " ".join(" ".join(each for each in items if isinstance(each, str)).split())
    return "" if found in ("~", "null") else found


def list_of(value: object, separators: str = ",") -> tuple[str, ...]:
    """A list, or one text with `separators` between its items."""
    items = re.split(f"[{separators}]", value) if isinstance(value, str) else value
    texts = map(text_of, items if isinstance(items, list) else [])
    return tuple(dict.fromkeys(filter(None, texts)))


def _lines(values: Mapping[str, object]) -> str:
    return _dumped({k: list(v) if isinstance(v, tuple) else v for k, v in values.items() if v})


def _dumped(values: Mapping[str, object]) -> str:
    if not values:
        return ""
    import yaml

    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return yaml.dump(values, Dumper=dumper, sort_keys=False, allow_unicode=True, width=10_000)
