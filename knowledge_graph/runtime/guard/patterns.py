"""Prohibitions that carry a pattern, and the added lines that break them."""

from __future__ import annotations

import time

from knowledge_graph.runtime.guard import checks
from knowledge_graph.runtime.guard.checks import is_on as is_on
from knowledge_graph.runtime.guard.finding import BREAKS_RULE, Finding, quoted
from knowledge_graph.runtime.knowledge import rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from sqlite3 import Connection

    from knowledge_graph.runtime.guard.checks import Check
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
    db: Connection | None,
    hunks: list[Hunk],
    *,
    only_enforced: bool = False,
    seconds: float = float("inf"),
) -> list[Finding]:
    """`breaking`, for the checks in force. They are not read from `db`."""
    in_force = checks.in_force(project, [hunk.path for hunk in hunks])
    wanted = [check for check in in_force if check.is_enforced or not only_enforced]
    found = breaking(wanted, hunks, seconds)
    return [each for check, each in found if checks.stands(project, check)]


def breaking(
    in_force: list[Check], hunks: list[Hunk], seconds: float
) -> list[tuple[Check, Finding]]:
    """Where `hunks` break a rule of their module or one above. Gives up after `seconds`."""
    deadline = time.monotonic() + seconds
    found = []
    for check in in_force:
        governed = [hunk for hunk in hunks if "pattern" in check.meta and check.covers(hunk.path)]
        if not governed:
            continue
        try:
            matches = _until(deadline, matcher(check.meta))
        except ValueError:
            continue  # Edited by hand. `kg check` reports it, and it must not silence the others.
        found += [(check, _finding(check, *place)) for place in matching_lines(matches, governed)]
    return found


def _until(deadline: float, matches: Matcher) -> Matcher:
    return lambda line: time.monotonic() < deadline and matches(line)


def _finding(rule: Check, path: str, number: int, line: str) -> Finding:
    cited = f" ({', '.join(rule.evidence.split())})" if rule.evidence else ""
    message = f"breaks rule {rule.id} with {quoted(line)}: {rule.text}{cited}"
    identity = f"{rule.id} {path} {''.join(line.split())}"
    return Finding(BREAKS_RULE, path, number, message, rule.id, identity)
