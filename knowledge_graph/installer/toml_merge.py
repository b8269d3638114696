"""Our server in Codex's config.toml.

This works a statement at a time, because a TOML library takes the user's comments after a table
to be part of it, and would delete them with ours.
"""

import json
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from knowledge_graph.core.files import TextFile, printable
from knowledge_graph.installer.text_merge import with_paragraph, without_gap
from knowledge_graph.runtime.project import LAUNCHER

_OURS = "  # for knowledge-graph"


@dataclass(frozen=True)
class _Statement:
    text: str
    keys: tuple[str, ...]  # from the top of the file; none for a comment or an empty line


@dataclass(frozen=True)
class TomlMerge:
    table: tuple[str, ...]
    fields: Mapping[str, Any]
    defaults: Mapping[str, Any]  # top-level keys, set only where the user has no value

    def add(self, file: TextFile) -> str:
        config = _parse(file.text)
        text = file.text
        for key, value in self.defaults.items():
            if key not in config:
                text = _at_top(text, _line(key, value) + _OURS + file.newline)
        if self._table_in(config) is None:
            text = with_paragraph(text, f"[{'.'.join(self.table)}]{file.newline}", file.newline)
        for key, value in self.fields.items():
            if (self._table_in(config) or {}).get(key) != value:
                text = self._set(text, key, value, file.newline)
        self._confirm(text)
        return text

    def remove(self, file: TextFile) -> str:
        is_ours = LAUNCHER in str(self._table_in(_parse(file.text)))
        text = ""
        for statement in _statements(file.text):
            if is_ours and statement.keys[: len(self.table)] == self.table:
                text = without_gap(text) if statement.text.lstrip().startswith("[") else text
            elif not (statement.keys and statement.text.rstrip().endswith(_OURS.lstrip())):
                text += statement.text
        return text if text.strip() or text == file.text else ""

    def _table_in(self, config: Any) -> dict[str, Any] | None:
        for key in self.table:
            if (config := config.get(key)) is None:
                return None
            if not isinstance(config, dict):
                raise ValueError(f'"{key}" should be a table')
        return dict(config)

    def _set(self, text: str, key: str, value: object, newline: str) -> str:
        statements = list(_statements(text))
        pieces = [statement.text for statement in statements]
        places = {statement.keys: number for number, statement in enumerate(statements)}
        line = _line(key, value) + newline
        if (*self.table, key) in places:
            pieces[places[*self.table, key]] = line
        elif self.table in places:
            last = max(places.get((*self.table, name), places[self.table]) for name in self.fields)
            pieces[last] = pieces[last].rstrip("\r\n") + newline + line
        return "".join(pieces)

    def _confirm(self, text: str) -> None:
        try:
            table = self._table_in(_parse(text)) or {}
        except ValueError:
            table = {}
        if any(table.get(key) != value for key, value in self.fields.items()):
            raise ValueError(f"write each server as a [{self.table[0]}.NAME] table, not inline")


def _parse(text: str) -> dict[str, Any]:
    return tomllib.loads(printable(text))


def _line(key: str, value: object) -> str:
    return f"{key} = {json.dumps(value)}"


def _at_top(text: str, line: str) -> str:
    """A top-level key must come before any table, and a schema directive before everything."""
    start = text.find("\n") + 1 if text.startswith("#:") else 0
    return text[:start] + line + text[start:]


def _statements(text: str) -> Iterator[_Statement]:
    table: tuple[str, ...] = ()
    pending = ""
    for line in text.replace("\n", "\n\0").split("\0"):
        pending += line
        try:
            keys = _keys(_parse(pending))
        except tomllib.TOMLDecodeError:
            continue  # A list or a string goes on in the next line.
        if pending.lstrip().startswith("["):
            table, keys = keys, ()
            yield _Statement(pending, table)
        else:
            yield _Statement(pending, table + keys if keys else ())
        pending = ""
    yield _Statement(pending, ())


def _keys(value: object) -> tuple[str, ...]:
    if not isinstance(value, dict) or len(value) != 1:
        return ()
    [(key, inner)] = value.items()
    return (key, *_keys(inner))
