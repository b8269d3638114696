"""What a request asks for, checked, and answers a page at a time."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from starlette.datastructures import QueryParams

from knowledge_graph.core.errors import UnknownName, UserError

Report = dict[str, Any]

PAGE = 50
MAX_PAGE = 1000
_MAX_NUMBER = 10**9


def not_found(noun: str, name: str, known: Iterable[str]) -> UnknownName:
    near = difflib.get_close_matches(name, known)
    hint = f" Nearest: {', '.join(near)}." if near else ""
    return UnknownName(f"There is no {noun} {name}.{hint}", near)


@dataclass(frozen=True)
class Asked:
    query: QueryParams
    name: str = ""  # the part of the address that varies
    body: Mapping[str, object] = field(default_factory=dict)

    def text(self, key: str) -> str:
        return self.query.get(key, "").strip()

    def given(self, key: str) -> str:
        """A text in the body; empty if it is left out."""
        value = self.body.get(key, "")
        if not isinstance(value, str):
            raise UserError(f"The {key} must be text. Nothing was changed.")
        return value.strip()

    def required(self, key: str) -> str:
        if not (value := self.text(key)):
            raise UserError(f"The parameter {key} is missing.")
        return value

    def each(self, key: str, among: Sequence[str] = ()) -> list[str]:
        """The values of a parameter that may be repeated."""
        values = [value for value in self.query.getlist(key) if value]
        for value in values:
            if among and value not in among:
                raise UserError(f"{key} must be one of {', '.join(among)}, not {value}.")
        return values

    def is_set(self, key: str) -> bool:
        return "true" in self.each(key, ("true", "false"))

    def number(self, key: str, default: int, least: int = 0, most: int = _MAX_NUMBER) -> int:
        value = self.text(key) or str(default)
        if not (value.isdecimal() and len(value) <= 10 and least <= int(value) <= most):
            raise UserError(f"{key} must be a whole number from {least} to {most}, not {value}.")
        return int(value)

    @property
    def offset(self) -> int:
        return self.number("offset", 0)

    @property
    def limit(self) -> int:
        return self.number("limit", PAGE, 1, MAX_PAGE)

    @property
    def end(self) -> int:
        return self.offset + self.limit

    def page(self, key: str, items: Sequence[object]) -> Report:
        """The part of `items` that was asked for under `key`, and where it lies among them."""
        return {key: items[self.offset : self.end], **self.position(len(items))}

    def position(self, total: int) -> Report:
        following = self.end if self.end < total else None
        return {"total": total, "offset": self.offset, "limit": self.limit, "next": following}
