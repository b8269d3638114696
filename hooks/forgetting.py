"""At the end of a turn: tell the user, once, of a companion file that was left untouched."""

from knowledge_graph.runtime import agentstate, events, filekinds, git, lookup
from knowledge_graph.runtime.guard import finding, forgotten, worktree
from knowledge_graph.runtime.text import sections

from .context import Context

_GIT_SECONDS = 1.5


def notify(context: Context) -> None:
    project = context.project
    everywhere = events.writes_of(project, context.facts.session)
    writes = [event for event in everywhere if event.get("w", "") == project.worktree]
    if not writes or not (db := lookup.open_index(project)):
        return
    changed = list(dict.fromkeys(event["p"] for event in reversed(writes)))
    # A test or a lock file follows the code, and can well change without it.
    cues = [path for path in changed if not (filekinds.is_test(path) or filekinds.is_noise(path))]
    for each in finding.unaccepted(project, forgotten.find(project, db, cues)):
        # Everyone knows that code has tests, and what manifests are for.
        if each.path in changed or filekinds.is_test(each.path) or filekinds.is_manifest(each.path):
            continue
        if _is_untouched(project.root, each.path, writes[0]["t"]) and _is_news(context, each.id):
            context.notices.append(f"{sections.MARKER} {each.path} {each.message}")


def _is_untouched(root: str, path: str, since: float) -> bool:
    """A person or a script may have changed it, and even committed it, with no event."""
    chosen = ("--", *worktree.literal([path]))
    # Git counts the second itself, in which a commit may have come just before the edit.
    later = f"--since=@{int(since) + 1}"
    questions = (("status", "--porcelain"), ("log", "-1", "--format=%h", later))
    return not any(git.ask(root, *each, *chosen, timeout=_GIT_SECONDS) for each in questions)


def _is_news(context: Context, name: str) -> bool:
    # The user remembers what they were told, whereas the agent's own keys go at a compaction.
    told = agentstate.Seen(context.project, context.facts.session, "user")
    return bool(told.claim([("finding", name)]))
