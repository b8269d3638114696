"""A patch's changes as the objects that `hooks.patches.edits` gave."""

from importlib import import_module
from typing import Any


def edits(patch: str) -> list[Any]:
    facts, patches = (import_module(f"knowledge_graph.hooks.{n}") for n in ("facts", "patches"))
    return [facts.Edit(*change) for change in patches.changes(patch)]
