"""Writing what a project knows to a JSON file or a vault."""

import json
import os
from pathlib import Path
from typing import TypedDict

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import journal
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import printable
from knowledge_graph.lifecycle import ledger
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.project import Project
from knowledge_graph.sharing import bundle, gathering, vault
from knowledge_graph.sharing.bundle import Bundle

FORMATS = ("json", "markdown")


class Exported(TypedDict):
    path: str
    format: str
    counts: dict[str, int]  # by part of the bundle
    refused: list[str]
    personal: int
    prose: int


def export(
    project: Project, typed: str, form: str = "", private: bool = True, skip_refused: bool = False
) -> Exported:
    target = Path(typed).expanduser()
    form = form or ("markdown" if typed.endswith(("/", os.sep)) else _format_by_name(target))
    _check_free(target, form)
    found = checked(project, private, skip_refused)
    texts = {"": text_of(found)} if form == "json" else vault.pages(found)
    journal.write({str(target.absolute() / n): printable(t).encode() for n, t in texts.items()})
    with ledger.opened(project) as book:
        prose = len(rule_index.select(book.db, "origin = 'prose'"))
    return {
        "path": str(target),
        "format": form,
        "counts": found.counts,
        "refused": found.refused,
        "personal": sum(note.personal for note in found.notes),
        "prose": prose,
    }


def checked(project: Project, private: bool, skip_refused: bool) -> Bundle:
    """It holds nothing that an import would refuse for what it says."""
    with ledger.opened(project) as book:
        found = gathering.gather(book, private)
    passed = Bundle(refused=found.refused)
    for part in bundle.PARTS:
        for item in getattr(found, part):
            with passed.trying(item.name):
                item.check()
                getattr(passed, part).append(item)
    if not skip_refused:
        passed.raise_refusals("Nothing was exported.")
    return passed


def text_of(found: Bundle) -> str:
    return printable(json.dumps(found.as_json(), ensure_ascii=False, indent=1)) + "\n"


def _format_by_name(target: Path) -> str:
    if target.is_dir() or not target.suffix:
        return "markdown"
    if target.suffix.lower() != ".json":
        raise UserError(
            f"An export is a folder of Markdown or a JSON file, not {target.suffix}. Nothing was "
            f"written: name it {target.with_suffix('')} or {target.with_suffix('.json')}, "
            "or pass --format."
        )
    return "json"


def _check_free(target: Path, form: str) -> None:
    """Only an earlier JSON export is ever overwritten."""
    if not os.path.lexists(target):
        return
    if form == "markdown":
        is_free = target.is_dir() and not os.listdir(target)
    else:
        is_free = target.is_file() and (
            not target.stat().st_size
            or localfiles.read_json(os.path.realpath(target)).get("format") == bundle.FORMAT
        )
    if not is_free:
        what = "an empty folder" if form == "markdown" else "an earlier export"
        raise UserError(
            f"{target} exists and is not {what}. It was left alone: choose another name."
        )
