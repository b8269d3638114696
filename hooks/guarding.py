"""After an edit: tell the agent if it undid a fix or broke a rule."""

from knowledge_graph.runtime import events, lookup
from knowledge_graph.runtime.guard import checks, finding, undone
from knowledge_graph.runtime.guard.finding import Finding
from knowledge_graph.runtime.guard.hunks import Hunk
from knowledge_graph.runtime.project import Project

from . import edits
from .context import Context
from .edits import Changes

_PATTERN_SECONDS = 1
_MOST_FINDINGS = 2


def check(context: Context, written: list[tuple[Project, str]], since: float) -> Changes:
    """Returns what changed. That is the files `written`, and any saved after `since` if given."""
    if context.facts.command or since or context.facts.hides_edits:
        from . import shell_edits

        changes = shell_edits.find(context.project, written, since)
    else:
        changes = edits.of_tool(context)
    _speak(context, changes)
    return changes


def _speak(context: Context, changes: Changes) -> None:
    found = [each for checkout, changed in changes for each in _findings(checkout, changed)]
    new: dict[tuple[str, str], Finding] = {}
    for each in found:
        if ("finding", each.id) not in context.seen:
            new.setdefault((each.source, each.path), each)
    if context.seen.claim([("finding", each.id) for each in found]):
        shown = list(new.values())[:_MOST_FINDINGS]
        lines = [f"This edit to {each.path} {each.message}" for each in shown]
        if rest := len(new) - len(shown):
            lines.append(f"`kg check` lists {rest} more.")
        if any(each.kind == finding.UNDOES_FIX for each in shown):
            lines.append("Keep the fix, unless undoing it is deliberate.")
        context.say("\n".join(lines), path=shown[0].path, others=_digests(context, shown))
        context.log([context.event(events.TOLD, each.path, rule=each.source) for each in shown])


def _digests(context: Context, shown: list[Finding]) -> dict[str, str]:
    broken = {each.source: each.path for each in shown if each.kind == finding.BREAKS_RULE}
    in_force = checks.in_force(context.project, broken.values()) if broken else []
    return {check.id: check.digest for check in in_force if check.id in broken}


def _findings(checkout: Project, changed: list[Hunk]) -> list[Finding]:
    if not changed:
        return []
    found = []
    in_force = checks.in_force(checkout, [hunk.path for hunk in changed])
    # Most projects have no pattern, and are spared the imports.
    if any("pattern" in check.meta for check in in_force):
        from knowledge_graph.runtime.guard import patterns

        broken = patterns.breaking(in_force, changed, _PATTERN_SECONDS)
        found += [each for check, each in broken if checks.stands(checkout, check)]
    db = lookup.open_index(checkout)
    if db and lookup.has_part(db, undone.PART_NAME):
        found += undone.find(db, changed)
    return finding.unaccepted(checkout, found)
