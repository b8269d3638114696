"""What a tool call changed, or is about to, as hunks in each checkout."""

from knowledge_graph.runtime.guard import hunks
from knowledge_graph.runtime.guard.hunks import Hunk
from knowledge_graph.runtime.project import Project

from .context import Context

Changes = list[tuple[Project, list[Hunk]]]

_READ_CHARS = 200_000  # Of an edit that is too large to check whole.
_BLOCK = 4096


def of_tool(context: Context) -> Changes:
    """All files of one patch stay together, so that code moved between them cancels out."""
    found: dict[str, tuple[Project, list[Hunk]]] = {}
    for edit in context.facts.edits():
        if place := context.locate(edit.path):
            checkout, path = place
            changed = _between(checkout, path, edit.old, edit.new)
            found.setdefault(checkout.root, (checkout, []))[1].extend(changed)
    return list(found.values())


def _between(checkout: Project, path: str, old: str, new: str) -> list[Hunk]:
    """In a huge file, only the part that differs is compared. If that is large, it is searched."""
    if max(len(old), len(new)) <= hunks.MAX_FILE_BYTES:
        return hunks.between(path, old, new)
    if not old:
        start = new[:_READ_CHARS]
        return hunks.between(path, "", start) + _forbidden(checkout, path, start, new)
    head, tail = _same_ends(old, new)
    if max(len(old), len(new)) - head - tail > _READ_CHARS:
        return _forbidden(checkout, path, old, new)
    found = hunks.between(path, old[head : len(old) - tail], new[head : len(new) - tail])
    skipped = new.count("\n", 0, head)
    for hunk in found:
        hunk.line += skipped
    return found


def _forbidden(checkout: Project, path: str, old: str, new: str) -> list[Hunk]:
    from knowledge_graph.runtime.guard import checks, literal_search

    literals = [
        check.meta["pattern"]
        for check in checks.in_force(checkout, [path])
        if check.meta.get("pattern")
        and check.covers(path)
        and not checks.is_on(check.meta, "regex")
    ]
    return literal_search.added_lines(path, old, new, literals)


def _same_ends(old: str, new: str) -> tuple[int, int]:
    """How much can be left out at each end, so that a block of context remains."""
    room = min(len(old), len(new)) - _BLOCK
    head = tail = 0
    while head < room and old[head : head + _BLOCK] == new[head : head + _BLOCK]:
        head += _BLOCK
    while head + tail < room and old.endswith(
        new[-tail - _BLOCK : len(new) - tail], 0, len(old) - tail
    ):
        tail += _BLOCK
    return max(0, head - _BLOCK), max(0, tail - _BLOCK)
