"""YAML from files that anyone may have written."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from knowledge_graph.core.errors import UserError

MAX_DEPTH = 20

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TextLoader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# A plain value that holds ": ", or starts with a mark that YAML keeps for itself.
_NEEDS_QUOTES = re.compile(r"[ \t]*+(?:-|[\w -]++:) ++(?:[*@`%&]|[^\"'\[{\s].*: )")


def parse_mapping(text: str, name: str, first_line: int = 1, typed: bool = True) -> dict[str, Any]:
    """The keys and values in `text`, which starts at `first_line` of the file called `name`.

    Unless `typed`, each value stays the text it was written as, even `no` or the commit `0123456`.
    """
    try:
        _check_shape(text, name)
        value = yaml.load(text, Loader=_Loader if typed else _TextLoader)
    except yaml.MarkedYAMLError as error:
        at = error.problem_mark.line if error.problem_mark else 0
        raise UserError(
            f"{name}:{first_line + at}: invalid YAML ({error.problem}).{_cause(text, at)}"
        ) from error
    # An impossible date, such as 2026-02-30, is a plain ValueError.
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{name}: invalid YAML ({str(error).splitlines()[0]}).") from error
    except (LookupError, AttributeError) as error:
        raise UserError(f"{name}: invalid YAML (a value does not fit its !!tag).") from error
    if value is not None and not isinstance(value, dict):
        expected = "expected lines of the form `key: value`."
        raise UserError(f"{name}:{first_line}: {expected}{_cause(text)}")
    return {str(key): item for key, item in (value or {}).items()}


def slips(text: str, first_line: int = 1) -> Iterator[tuple[int, str]]:
    """The lines where valid YAML drops what was typed without a word, each with what to do."""
    root = yaml.compose(text, Loader=_TextLoader)
    seen = set()
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        if (name := key_spelled(str(key.value))) in seen:
            yield first_line + key.start_mark.line, f"{key.value} is here twice: keep one"
        seen.add(name)
        for item in value.value if isinstance(value, yaml.SequenceNode) else [value]:
            if item.tag.startswith("!"):
                yield first_line + item.start_mark.line, f"{item.tag} is read only in quotes"


def key_spelled(key: str) -> str:
    """`Applies_When` and `applies when` are both `applies-when`."""
    return key.strip().lower().replace("_", "-").replace(" ", "-")


def _cause(text: str, at: int = 0) -> str:
    """What pasting and typing leave behind, which the parser's own words do not point to."""
    if text.lstrip().startswith("```"):
        return " Delete the ``` lines around it."
    if ":\xa0" in text or "\n\xa0" in text:
        return " It has no-break spaces: type plain ones."
    if "\n\t" in text:
        return " Indent with spaces, not tabs."
    line = "".join(text.split("\n")[at : at + 1])
    return " Put the value in quotes." if _NEEDS_QUOTES.match(line) else ""


def _check_shape(text: str, name: str) -> None:
    """Refuse, before building it, a small document that would become a huge or endless value."""
    depth = 0
    plain_anchors: set[str | None] = set()
    for event in yaml.parse(text, Loader=_Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise UserError(f"{name}: YAML nested more than {MAX_DEPTH} levels deep.")
        if isinstance(event, yaml.ScalarEvent):
            plain_anchors.add(event.anchor)
        elif isinstance(event, yaml.AliasEvent) and event.anchor not in plain_anchors:
            raise UserError(
                f"{name}: the YAML alias *{event.anchor} must stand for a single value. "
                "Write the list or mapping out, or quote the text."
            )
