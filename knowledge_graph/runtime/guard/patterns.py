"""Prohibitions that carry a pattern, and the added lines that break them."""

from __future__ import annotations

import time

from knowledge_graph.runtime import jsonio
from knowledge_graph.runtime.guard.finding import BREAKS_RULE, Finding, quoted
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import lineage, module_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from sqlite3 import Connection

    from knowledge_graph.runtime.guard.hunks import Hunk
    from knowledge_graph.runtime.project import Project

    Matcher = Callable[[str], bool]

MAX_LENGTH = 200
# These state rules, so they are bound to quote what the rules forbid.
_NODE_NAMES = ("claude.md", "claude.local.md", "agents.md", "agents.override.md", "skill.md")
_KNOWLEDGE_FOLDERS = (".knowledge/", rules.RULES_FOLDER + "/", ".claude/skills/knowledge-graph/")


def matcher(meta: Mapping[str, str]) -> Matcher:
    """The test of a line that a rule's comment describes. Raises ValueError for a bad one."""
    pattern = meta.get("pattern", "")
    if not pattern.strip() or "\n" in pattern:
        raise ValueError("it must be part of one line, and not blank")
    if len(pattern) > MAX_LENGTH:
        raise ValueError(f"it has {len(pattern)} characters, and the limit is {MAX_LENGTH}")
    if not is_on(meta, "regex"):
        return lambda line: pattern in line
    from knowledge_graph.runtime.guard.expressions import Expression

    expression = Expression(pattern)
    if expression.occurs_in(""):
        raise ValueError("it matches an empty line")
    return expression.occurs_in


def is_on(meta: Mapping[str, str], switch: str) -> bool:
    return meta.get(switch, "").lower() in ("yes", "true")


def is_knowledge(path: str) -> bool:
    return path.rpartition("/")[2].lower() in _NODE_NAMES or path.startswith(_KNOWLEDGE_FOLDERS)


def matching_lines(matches: Matcher, hunks: list[Hunk]) -> Iterator[tuple[str, int, str]]:
    """The path, number and text of each added line that matches, less those that only moved."""
    hunks = [hunk for hunk in hunks if not is_knowledge(hunk.path)]
    removed: dict[str, int] = {}
    for text in (line.strip() for hunk in hunks for line in hunk.removed):
        removed[text] = removed.get(text, 0) + 1
    for hunk in hunks:
        for number, line in enumerate(hunk.added, hunk.line):
            if removed.get(line.strip()):
                removed[line.strip()] -= 1
            elif matches(line):
                yield hunk.path, number, line


def find(
    project: Project,
    db: Connection,
    hunks: list[Hunk],
    *,
    only_enforced: bool = False,
    seconds: float = float("inf"),
) -> list[Finding]:
    """Where `hunks` break a rule of their module or one above. Gives up after `seconds`."""
    deadline = time.monotonic() + seconds
    found = []
    for rule, governed in _governed(project, db, hunks):
        meta = jsonio.loads(rule.meta)
        if only_enforced and not (is_on(meta, "enforce") and _is_still_enforced(project, rule)):
            continue
        try:
            matches = _until(deadline, matcher(meta))
        except ValueError:
            continue  # Edited by hand. `kg check` reports it, and it must not silence the others.
        found += [_finding(rule, *place) for place in matching_lines(matches, governed)]
    return found


def _governed(
    project: Project, db: Connection, hunks: list[Hunk]
) -> list[tuple[rules.Rule, list[Hunk]]]:
    modules: dict[str, list[Hunk]] = {}
    for hunk in hunks:
        modules.setdefault(module_of(hunk.path), []).append(hunk)
    found: dict[str, tuple[rules.Rule, list[Hunk]]] = {}
    for module, inside in modules.items():
        for rule in rules.with_patterns(project, db, lineage(module)):
            found.setdefault(rule.id, (rule, []))[1].extend(inside)
    return list(found.values())


def _until(deadline: float, matches: Matcher) -> Matcher:
    return lambda line: time.monotonic() < deadline and matches(line)


def _is_still_enforced(project: Project, rule: rules.Rule) -> bool:
    """The owner may have taken the mark off since the index was built."""
    lines = rules.text_now(project, rule.path).splitlines()
    comments = [line.lower().split() for line in lines if rule.id in line]
    return any(is_on(dict(word.partition("=")[::2] for word in c), "enforce") for c in comments)


def _finding(rule: rules.Rule, path: str, number: int, line: str) -> Finding:
    cited = f" ({', '.join(rule.evidence.split())})" if rule.evidence else ""
    message = f"breaks rule {rule.id} with {quoted(line)}: {rule.text}{cited}"
    identity = f"{rule.id} {path} {''.join(line.split())}"
    return Finding(BREAKS_RULE, path, number, message, rule.id, identity)
