"""Checks on the user's own prose. Each lies in a file of its own, so the prose is never edited."""

from collections.abc import Mapping, Sequence

from knowledge_graph.entries import markup
from knowledge_graph.entries.model import Entry
from knowledge_graph.runtime.guard import checks
from knowledge_graph.runtime.project import Project


def path_of(rule_id: str) -> str:
    return f"{checks.ATTACHED_FOLDER}/{rule_id}.md"


def text_of(rule: Entry, words: str, modules: Sequence[str], meta: Mapping[str, str]) -> str:
    """Spelled like a rule in a node. `words` are the rule's as they stand in its own file."""
    fields = {"id": rule.id, "of": rule.path, "modules": "\n".join(modules), **meta}
    if words != rule.text:
        fields["words"] = words
    return f"- {rule.text} (stated)\n{markup.comment(fields)}\n"


def load_all(project: Project) -> list[checks.Check]:
    paths = checks.markdown_in(project, checks.ATTACHED_FOLDER)
    return [check for path in paths for check in checks.read(project, path)]


def meta_by_id(project: Project) -> dict[str, dict[str, str]]:
    """The keys of each attached check, as a rule of ours would have them."""
    found = {}
    for check in load_all(project):
        found[check.id] = {key: check.meta[key] for key in checks.ALL_KEYS if key in check.meta}
    return found
