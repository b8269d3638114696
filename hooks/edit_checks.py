"""Holding an edit that is about to be made against protected paths and enforced patterns."""

from knowledge_graph.runtime.guard.checks import Check
from knowledge_graph.runtime.project import Project

from .context import Context

_PATTERN_SECONDS = 2


def judge(context: Context, checkout: Project, paths: list[str], in_force: list[Check]) -> None:
    found = []
    for check in in_force:
        found += [(check, path, f"Writing to {path}") for path in check.matching("protect", paths)]
    # A pattern that is not enforced is looked for after the edit, along with undone fixes.
    enforced = [check for check in in_force if "pattern" in check.meta and check.is_enforced]
    if any(check.covers(path) for check in enforced for path in paths):
        found += _with_pattern(context, checkout, enforced)
    if found:
        from . import verdicts

        verdicts.give(context, [verdicts.Breach(checkout, *each) for each in found])


def _with_pattern(
    context: Context, checkout: Project, enforced: list[Check]
) -> list[tuple[Check, str, str]]:
    from knowledge_graph.runtime.guard import finding, patterns

    from . import edits

    changes = {home.root: hunks for home, hunks in edits.of_tool(context)}
    changed = changes.get(checkout.root, [])
    return [
        (check, each.path, f"Adding {finding.quoted(check.meta['pattern'])} to {each.path}")
        for check, each in patterns.breaking(enforced, changed, _PATTERN_SECONDS)
        if finding.unaccepted(checkout, [each])
    ]
