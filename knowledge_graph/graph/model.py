"""What the graph is made of: items, and links between them."""

from datetime import UTC, datetime
from typing import NamedTuple, cast

from knowledge_graph.core.errors import UserError
from knowledge_graph.graph.reports import LinkReport
from knowledge_graph.runtime.knowledge.links import TIME_FORMAT

KINDS = ("module", "file", "rule", "note")
ENTRY_KINDS = ("rule", "note")
STATED_TYPES = (
    "related_to",
    "depends_on",
    "supersedes",
    "contradicts",
    "specializes",
    "part_of",
    "alternative_to",
    "builds_on",
)
FOUND_TYPES = (
    "contains",
    "co_change",
    "read_before",
    "imports",
    "references",
    "wikilink",
    "similar",
)
TYPES = (*STATED_TYPES, *FOUND_TYPES)
SYMMETRIC = frozenset({"related_to", "contradicts", "alternative_to", "co_change", "similar"})


class Item(NamedTuple):
    id: str  # the path of a module or file, or the id of an entry
    kind: str
    label: str  # the path again, a rule's text or a note's title
    path: str
    line: int = 0
    status: str = ""  # of an entry: admitted, superseded or withdrawn


class Link(NamedTuple):
    """Reads as a sentence: `source` `type` `target`. Its dates are UTC, and empty if unbounded."""

    source: str
    type: str
    target: str
    strength: float = 1.0
    origin: str = "stated"
    reason: str = ""
    valid_from: str = ""
    valid_until: str = ""
    by: str = ""
    id: str = ""  # only a stated link has one

    @property
    def sentence(self) -> str:
        return f"{self.source} {self.type} {self.target}"

    def other(self, end: str) -> str:
        return self.target if end == self.source else self.source

    def leads(self, start: str, direction: str) -> bool:
        """Whether it may be followed from its end `start`, going `out`, `in` or `both` ways."""
        is_free = direction == "both" or self.type in SYMMETRIC
        return is_free or (start == self.source) == (direction == "out")

    def holds_at(self, moment: str) -> bool:
        return self.valid_from <= moment and not "" < self.valid_until <= moment

    def as_json(self) -> LinkReport:
        return cast(LinkReport, self._asdict() | {"strength": round(self.strength, 3)})


def moment_of(seconds: float) -> str:
    """A time in the form that links have, which sorts as text."""
    return datetime.fromtimestamp(max(0, seconds), UTC).strftime(TIME_FORMAT)


def chosen(typed: str, choices: tuple[str, ...], what: str) -> str:
    """The one of `choices` that `typed` spells, in any letter case and with `-` for `_`."""
    if (name := typed.strip().lower().replace("-", "_")) not in choices:
        raise UserError(f"{typed[:60]!r} is no {what}. Choose from {', '.join(choices)}.")
    return name
