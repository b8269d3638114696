"""The rules and notes that bear on some lines or on a commit."""

import os
import re
from collections.abc import Sequence

from knowledge_graph.catalog import note_catalog, note_index, rule_index
from knowledge_graph.core import index
from knowledge_graph.entries.model import Entry, EntryJson
from knowledge_graph.freshness import anchors, outline
from knowledge_graph.runtime import globs
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import Project, lineage, module_of
from knowledge_graph.tasks.code_reasons.spans import Span

LIMIT = 5

# A word that is written as code: in backticks, or with an underscore or a hump.
_NAME = re.compile(r"`([^`\n]{4,80})`|\b(\w+_\w+|[a-zA-Z][a-z]+[A-Z]\w+)")


def find(project: Project, commits: Sequence[str], span: Span | None = None) -> list[EntryJson]:
    """Those that cite one of the commits, and then those that are about the span or its file."""
    with (
        index.current(project, rule_index.PART, note_index.PART) as db,
        note_catalog.beside(project, db) as notes,
    ):
        stored = rule_index.select(db, "status = 'admitted' AND kind = 'rule'")
        above = lineage(module_of(span.path)) if span else []
        nodes = {node for module in above for node in rules.nodes_of(db, module)}
        about = [rule for rule in stored if span and _is_about(rule, span, rule.path in nodes)]
        for note in filter(None, (notes.get(each["id"]) for each in notes.listed())):
            stored.append(note.entry)
            if span and (span.path in note.body or _covers(note.paths, span.path)):
                about.append(note.entry)
    citing = [entry for entry in stored if _cites(entry, commits)]
    retired = rules.retired_ids(project)
    found = {entry.id: entry for entry in (*citing, *about) if entry.id not in retired}
    return [entry.as_json() for entry in found.values()][:LIMIT]


def _cites(entry: Entry, commits: Sequence[str]) -> bool:
    return any(commit.startswith(entry.evidence) for commit in commits)


def _covers(paths: Sequence[str], path: str) -> bool:
    return any(each in lineage(path) or globs.matches(each, path) for each in paths)


def _is_about(rule: Entry, span: Span, is_in_force: bool) -> bool:
    for anchor in anchors.of_rule(rule):
        if anchor.path == span.path and (not anchor.name or _overlaps(anchor.name, span)):
            return True
    if not is_in_force:
        return False
    code = "\n".join(span.text[number - 1] for number in span.numbers)
    named = [quoted or word for quoted, word in _NAME.findall(rule.text)]
    if (pattern := rule.meta.get("pattern")) and pattern in code:
        return True
    file_name = rf"(?<![\w.-]){re.escape(os.path.basename(span.path))}\b"
    return any(_has_whole(code, name) for name in named) or bool(re.search(file_name, rule.text))


def _has_whole(code: str, name: str) -> bool:
    """A rule about `main` says nothing of a line with "remains"."""
    between_words = r"(?!(?<=\w)\w)"
    return name in code and bool(re.search(between_words + re.escape(name) + between_words, code))


def _overlaps(name: str, span: Span) -> bool:
    definition = outline.of_text("\n".join(span.text), span.path).get(name)
    spans = definition.spans if definition else []
    return any(first <= number <= last for first, last in spans for number in span.numbers)
