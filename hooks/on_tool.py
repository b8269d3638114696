"""A tool call: log what it read, wrote or broke, speak if it entered a new module, and guard it."""

from __future__ import annotations

import os

from knowledge_graph.runtime import events
from knowledge_graph.runtime.project import module_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.project import Project

    from .context import Context
    from .first_touch import Touch

_GUIDES = ("CLAUDE.md", "AGENTS.md", "SKILL.md", "GEMINI.md", "QWEN.md")
_FAILURE_CUES = ("rror", "FAILED", "panicked")
# With one of these words, a command may write files that it does not name.
_EDITORS = (
    *("patch", "apply", "revert", "restore", "checkout", "cherry-pick", "stash", "xargs", "-exec"),
    *("--fix", "--write"),
)
# So may these, though most of their runs write nothing.
_INTERPRETERS = ("python", "python3", "node", "perl", "ruby", "sh", "bash")


def handle(context: Context) -> None:
    touches = _touches(context)
    since = _unseen_writes_since(context)
    context.log([context.event(kind, path, checkout) for kind, checkout, path in touches])
    if nodes := [touch[2] for touch in touches if _shows_node(context, touch)]:
        context.seen.claim([("node", node) for node in nodes])
    if context.facts.failures:
        from . import failures

        failures.log(context)
    if context.facts.command:
        from knowledge_graph.runtime.commands import recent

        recent.add(context.project, context.facts.command, context.facts.cwd, context.facts.session)
    if context.facts.skill or "SKILL.md" in context.facts.command:
        from . import hint

        hint.log_skill_use(context)
    if new := [touch for touch in touches if ("module", module_of(touch[2])) not in context.seen]:
        from . import first_touch

        first_touch.speak(context, new)
    written = [touch[1:] for touch in touches if touch[0] != events.READ]
    _guard(context, written, since)
    if context.facts.ends_shell_batch:
        from . import scripts

        scripts.catch_up(context)


def _guard(context: Context, written: list[tuple[Project, str]], since: float) -> None:
    """Check what the call changed, and follow failures. A quiet call imports nothing for it."""
    facts = context.facts
    changes = []
    if written or since:
        from . import guarding

        changes = guarding.check(context, written, since)
    if written or changes or (facts.command and context.debts.exist()):
        from . import owed_steps

        unnamed = [(checkout, hunk.path) for checkout, hunks in changes for hunk in hunks]
        owed_steps.follow(context, written + unnamed)
    # Behind a pipe, a failure shows only in the output.
    may_have_failed = facts.command and any(cue in facts.output for cue in _FAILURE_CUES)
    if (
        facts.failures
        or may_have_failed
        or ((written or facts.command) and context.trail.is_open())
    ):
        from . import solving

        solving.follow(context, changes, [path for _, path in written])


def _unseen_writes_since(context: Context) -> float:
    """When the command began, if files that it does not name are to be checked now; else 0."""
    words = {word.rpartition("/")[2] for word in context.facts.command.split()}
    if words.isdisjoint(_EDITORS + _INTERPRETERS) or not words.isdisjoint(("pytest", "unittest")):
        return 0
    from . import scripts, shell_touches

    since = shell_touches.start_time(context)
    return 0 if words.isdisjoint(_EDITORS) and scripts.put_off(context, since) else since


def _shows_node(context: Context, touch: Touch) -> bool:
    """Whether the agent read a node by itself. A search or `head` shows only part of one."""
    kind, checkout, path = touch
    if kind != events.READ or not path.endswith(_GUIDES):
        return False
    shown = len(context.facts.output.encode("utf-8", "replace"))
    is_partial = context.facts.command or shown
    return not is_partial or shown >= os.path.getsize(checkout.path(path)) * 0.9


def _touches(context: Context) -> list[Touch]:
    named = context.facts.touches
    if context.facts.command:
        from . import shell_touches

        named = named + shell_touches.find(context)
    found: dict[tuple[bool, str], Touch] = {}
    for kind, path in named[: events.MOST_FILES_AT_ONCE * 5]:
        # A read is reported before it is tried, and so may be of a folder or of nothing.
        is_real = kind != events.READ or os.path.isfile(os.path.join(context.facts.cwd, path))
        if is_real and (place := context.locate(path)):
            found.setdefault((kind == events.READ, place[1]), (kind, *place))
    return list(found.values()) if len(found) <= events.MOST_FILES_AT_ONCE else []
