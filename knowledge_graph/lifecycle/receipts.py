"""A record of what a ledger saved, from which it can be undone."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from knowledge_graph.core.changes import Change
from knowledge_graph.entries.model import Entry
from knowledge_graph.runtime.project import Project


@dataclass
class Receipt:
    changes: list[Change] = field(default_factory=list)
    decided: list[Entry] = field(default_factory=list)


_wanted: ContextVar[Receipt | None] = ContextVar("receipt", default=None)


@contextmanager
def taken() -> Iterator[Receipt]:
    """The receipt for the one decision that is saved within this block."""
    receipt = Receipt()
    token = _wanted.set(receipt)
    try:
        yield receipt
    finally:
        _wanted.reset(token)


@contextmanager
def noting(project: Project, paths: Iterable[str], decided: Iterable[Entry]) -> Iterator[None]:
    """Add what this block does to `paths` to the receipt, if one is being taken."""
    receipt = _wanted.get()
    before = {path: contents(project, path) for path in paths} if receipt else {}
    yield
    if receipt:
        receipt.decided += decided
        for path, old in before.items():
            if (new := contents(project, path)) != old:
                receipt.changes.append(Change(path, old, new))


def contents(project: Project, path: str) -> bytes | None:
    file = Path(project.path(path))
    return file.read_bytes() if file.is_file() else None
