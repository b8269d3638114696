"""Putting off the search for what a script wrote, which takes as long as the tree is large."""

import os

from .context import Context

# Git's index has this size at about 300 files, which it goes through in no time.
_SMALL_TREE_BYTES = 30_000


def put_off(context: Context, since: float) -> bool:
    """Leave the files saved after `since` to `catch_up`, if the agent would gain by it."""
    # While an error is unsolved, the edits have to be known before the check that passes.
    if not context.facts.has_batches or context.trail.is_open() or _is_small(context):
        return False
    context.seen.claim([("script", str(since))])
    return True


def catch_up(context: Context) -> None:
    """At the end of a batch of calls, in a hook that the host does not wait for."""
    waiting = context.seen.claim(("script checked", t) for t in context.seen.values("script"))
    if waiting:
        from . import guarding

        guarding.check(context, [], min(float(since) for _, since in waiting))


def _is_small(context: Context) -> bool:
    staged = os.path.join(context.project.git_root or context.project.root, ".git", "index")
    return os.path.isfile(staged) and os.path.getsize(staged) < _SMALL_TREE_BYTES
