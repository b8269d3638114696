"""All that a project knows, as one value, and as the JSON of an export."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from knowledge_graph.core import limits
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import formats
from knowledge_graph.runtime.text import masking
from knowledge_graph.sharing.portable import Json, NoteFile, Rule, Stated, Waiting, Withdrawal

FORMAT = "knowledge-graph"
VERSION = 1

_NAMED_REFUSALS = 10


_READERS: dict[str, Callable[[Json], Any]] = {
    "rules": Rule.from_json,
    "notes": NoteFile.from_json,
    "candidates": Waiting.from_json,
    "withdrawals": Withdrawal.from_json,
    "links": Stated.from_json,
}
PARTS = tuple(_READERS)


@dataclass
class Bundle:
    rules: list[Rule] = field(default_factory=list)
    notes: list[NoteFile] = field(default_factory=list)
    candidates: list[Waiting] = field(default_factory=list)
    withdrawals: list[Withdrawal] = field(default_factory=list)
    links: list[Stated] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)  # a sentence for each that is left out

    @property
    def counts(self) -> dict[str, int]:
        return {part: len(getattr(self, part)) for part in PARTS}

    def as_json(self) -> dict[str, object]:
        parts = {part: [each.as_json() for each in getattr(self, part)] for part in PARTS}
        return {"format": FORMAT, "version": VERSION, **parts}

    @contextmanager
    def trying(self, name: str) -> Iterator[None]:
        """What goes wrong with one item is noted, so that all faults are told at once."""
        try:
            yield
        except UserError as error:
            said = str(error).replace(" Nothing was saved.", "").replace("Nothing was saved: ", "")
            self.refused.append(masking.mask(said if said.startswith(name) else f"{name}: {said}"))

    def raise_refusals(self, outcome: str) -> None:
        if self.refused:
            more = len(self.refused) - _NAMED_REFUSALS
            lines = [*self.refused[:_NAMED_REFUSALS], *[f"… and {more:,} more"] * (more > 0)]
            advice = f"{outcome} Put that right, or pass --skip-refused to take the rest."
            raise UserError("\n".join([*lines, advice]))


def from_json(document: object, name: str) -> Bundle:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise UserError(f'{name}: not an export, which has "format": "{FORMAT}".')
    if formats.is_newer(document, VERSION):
        raise UserError(
            f"{name}: an export of version {str(document['version'])[:20]}, and this release "
            f"reads version {VERSION}. Nothing was changed: upgrade knowledge-graph."
        )
    if document.get("version") not in (VERSION, str(VERSION)):
        raise UserError(f'{name}: an export has "version": {VERSION}. Nothing was changed.')
    bundle = Bundle()
    for part, read in _READERS.items():
        records = document.get(part) or []
        if not isinstance(records, list):
            raise UserError(f"{name}: `{part}` should be a list. Nothing was changed.")
        limits.check_total(name, len(records))
        for number, record in enumerate(records):
            with bundle.trying(f"{part}[{number}]"):
                if not isinstance(record, dict):
                    raise UserError("It should be an object.")
                getattr(bundle, part).append(read(record))
    return bundle
