"""Rule files that are about only some of a folder's files, such as `src/ui/**/*.tsx`."""

from __future__ import annotations

from knowledge_graph.runtime.knowledge import node_files, rules
from knowledge_graph.runtime.project import ROOT_MODULE, lineage, module_of
from knowledge_graph.runtime.text.sections import Section

from . import rule_lists

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from knowledge_graph.runtime.project import Project

    from .context import Context

BUDGET = 300


def wait_in(context: Context, db: Connection, module: str) -> bool:
    """Whether such a file, which the agent has not had, may apply to a file of the module."""
    for node, reach, _ in rules.glob_nodes(db):
        is_near = reach in lineage(module) or module_of(reach) == module  # It may name one file.
        if is_near and ("node", node) not in context.seen and ("matched", node) not in context.seen:
            return True
    return False


def give(context: Context, checkout: Project, db: Connection, paths: list[str]) -> None:
    unloaded: dict[str, str] = {}
    for node, _, patterns in rules.glob_nodes(db):
        matching = [path for path in paths if _matches(node, patterns, path)]
        if matching and context.facts.host_loads(checkout, node):
            context.seen.claim([("node", node)])
        elif matching:
            unloaded[node] = matching[0]
    parts = []
    for path in dict.fromkeys(unloaded.values()):
        found = rules.of_nodes(checkout, db, [node for node in unloaded if unloaded[node] == path])
        parts += _sections(context, path, list(filter(context.lacks, found)))
    context.seen.claim([("matched", node) for node in unloaded])
    if any(part.lines for part in parts):
        rule_lists.say(context, parts, BUDGET, paths[0])


def _matches(node: str, patterns: list[str], path: str) -> bool:
    """As in a `.gitignore`, the last pattern that matches decides."""
    from knowledge_graph.runtime import globs

    owner = node_files.owner(node)
    if owner != ROOT_MODULE and not path.startswith(f"{owner}/"):
        return False
    for pattern in reversed(patterns):
        if globs.matches(pattern.removeprefix("!"), path.removeprefix(f"{owner}/")):
            return not pattern.startswith("!")
    return False


def _sections(context: Context, path: str, new: list[rules.Rule]) -> list[Section]:
    forbidding = [rule for rule in new if rule.section == "prohibition"]
    quoted, long_prose = rule_lists.apart_from_long_prose([r for r in new if r not in forbidding])
    unread = context.seen.claim(("pointer", rule.path) for rule in long_prose)
    return [
        rule_lists.RuleList(f"Prohibitions for files like {path}:", forbidding),
        Section(f"Read before changing {path}:", [node for _, node in unread], share=2),
        rule_lists.RuleList(f"Rules for files like {path}:", quoted, share=1),
    ]
