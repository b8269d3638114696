"""The reasons for a prediction, in words that a person can check."""

from __future__ import annotations

from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.prediction.changesets import FILES, ChangeSet, Past
from knowledge_graph.runtime.prediction.predict_terms import name_at

SHORT_HASH = 7
_EXAMPLES = 2


def explain(past: Past, level: str, name: str) -> str:
    together = _together(past.of_file, level, name) or _together(past.of_module, level, name)
    links = _by_name(past.namesakes, level, name) or _by_import(past, level, name)
    reasons = [*together, *links[:1]] or _by_name(past.lookalikes, level, name)[:1]
    return "; ".join(reasons) or "changed lately, though not with this"


def _together(lists: dict[str, list[ChangeSet]], level: str, name: str) -> list[str]:
    shared = {path: [s for s in sets if name in s.names[level]] for path, sets in lists.items()}
    path = max(shared, key=lambda path: len(shared[path]))
    hashes = [each.hash[:SHORT_HASH] for each in shared[path] if each.hash]
    subject = "the root module" if path == "." else path
    reasons = []
    if hashes:
        total = sum(1 for each in lists[path] if each.hash)
        share = f"{len(hashes)} of the last {total} commits" if total > 1 else "the only commit"
        reasons.append(f"in {share} to {subject} ({', '.join(hashes[:_EXAMPLES])})")
    if bursts := len(shared[path]) - len(hashes):
        reasons.append(f"edited with {subject} " + (f"{bursts} times" if bursts > 1 else "once"))
    return reasons


def _by_import(past: Past, level: str, name: str) -> list[str]:
    return [
        f"{verb} {path}" if level == FILES else f"{other} {passive} {path}"
        for links, verb, passive in (
            (past.importers, "imports", "imports"),
            (past.imported, "imported by", "is imported by"),
        )
        for path, others in links.items()
        for other in others
        if name_at(level, other) == name
    ]


def _by_name(alike: dict[str, list[str]], level: str, name: str) -> list[str]:
    return [
        _kinship(other, path) if level == FILES else f"{other} is {_kinship(other, path)}"
        for path, others in alike.items()
        for other in others
        if name_at(level, other) == name
    ]


def _kinship(other: str, path: str) -> str:
    if filekinds.is_test(other) and not filekinds.is_test(path):
        return f"a test named after {path}"
    return f"named like {path}"


def about(path: str, evidence: str) -> str:
    """`evidence` with "it" for the path, which the reader has just named."""
    return f"{evidence} ".replace(f" {path} ", " it ").replace(f" {path};", " it;").rstrip()
