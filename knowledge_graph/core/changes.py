"""One file's change: worked out and checked in memory, so that a refusal leaves nothing behind."""

import difflib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from knowledge_graph.core import files, journal
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime.project import Project


@dataclass(frozen=True)
class Change:
    """None stands for a file that does not exist."""

    path: str
    before: bytes | None
    after: bytes | None

    @property
    def action(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "edit"

    @property
    def diff(self) -> str:
        old, new = (
            files.decode(data or b"", self.path).readable.splitlines()
            for data in (self.before, self.after)
        )
        source = "/dev/null" if self.before is None else f"a/{self.path}"
        result = "/dev/null" if self.after is None else f"b/{self.path}"
        return "\n".join(difflib.unified_diff(old, new, source, result, lineterm=""))


class FileChange(TypedDict):
    path: str
    action: str


class Changed(TypedDict):
    changes: list[FileChange]
    diff: str


def report(changes: list[Change]) -> Changed:
    return {
        "changes": [{"path": change.path, "action": change.action} for change in changes],
        "diff": "\n".join(change.diff for change in changes),
    }


def check_writable(project: Project, change: Change) -> None:
    file = Path(os.path.realpath(project.path(change.path)))
    folder = next(parent for parent in file.parents if parent.exists())
    for path in (file, folder):
        if path.exists() and not os.access(path, os.W_OK):
            raise UserError(f"{change.path}: {path} is read-only.")


def apply(project: Project, changes: list[Change]) -> None:
    """Make all the changes, in their order, or none."""
    journal.write({project.path(change.path): change.after for change in changes}, project)
