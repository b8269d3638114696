"""Building a handoff from a session's turns and git, quickly enough for a session's last hook."""

import os
import time
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice

from knowledge_graph.runtime import events, git
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session import handoffs
from knowledge_graph.runtime.session.records import Handoff, Summary
from knowledge_graph.runtime.transcripts import consent, keeping, reading, summary
from knowledge_graph.runtime.transcripts.rows import Rows
from knowledge_graph.runtime.transcripts.turns import Origin, Turn

TAIL_BYTES = 4_000_000
_OPENING_TURNS = 20
_GIT_SECONDS = 0.5
_OPENCODE_SESSION = "ses_"


def save_from_hook(project: Project, session: str, transcript: str, last_reply: str = "") -> None:
    """Save a session's handoff, unless nothing was asked or changed in it."""
    origin = Origin("", session, project.root)
    turns: list[Turn] = []
    if session in consent.forgotten(project):
        return
    if consent.may_read() and os.path.isfile(transcript):
        found = reading.origin_of(transcript)
        if found and found.agent:
            return
        if found:
            origin, turns = found._replace(session=session), list(both_ends(transcript, found))
    elif consent.may_read() and session.startswith(_OPENCODE_SESSION):
        origin, turns = _in_opencode(session) or (origin, turns)
        if origin.agent:
            return
    if turns and last_reply:
        turns.append(Turn("assistant", last_reply))
    handoff = build(project, origin, turns)
    # A greeting must not take the place of the work before it.
    if summary.is_goal(handoff["goal"]) or handoff["files"] or handoff["failed"]:
        handoffs.save(project, handoff)


def _in_opencode(session: str) -> tuple[Origin, list[Turn]] | None:
    """OpenCode's hooks can name no transcript, as all of its sessions are in a database."""
    from knowledge_graph.runtime.transcripts import locations, opencode

    for path in map(str, locations.opencode_databases()):
        if origin := opencode.origin_of(path, session):
            return origin, list(opencode.turns(path, origin))
    return None


def both_ends(path: str, origin: Origin) -> Iterator[Turn]:
    """All turns of a short transcript; of a long one, its first requests and its latest turns."""
    tail = max(0, os.path.getsize(path) - TAIL_BYTES)
    if tail:
        opening = islice(reading.turns_of(origin, Rows(path)), _OPENING_TURNS)
        yield from (turn for turn in opening if turn.role == "user" and turn.restart < tail)
    yield from reading.turns_of(origin, Rows(path, tail))


def build(
    project: Project, origin: Origin, turns: Iterable[Turn], goal: str = "", note: str = ""
) -> Handoff:
    """The session's handoff. What a person or agent stated in its earlier one is carried over."""
    branch = handoffs.current_branch(project)
    key = f"{origin.session}\n{branch}".encode("utf-8", "replace")
    handoff_id = f"{zlib.crc32(key):08x}"
    earlier = next((each for each in handoffs.saved(project) if each["id"] == handoff_id), None)
    found = summary.summarize(keeping.kept(project, origin.folder, turns))
    # The log also knows of edits made by subagents and through the shell.
    logged = events.writes_of(project, origin.session) if origin.session else []
    files = found["files"] + [event["p"] for event in reversed(logged)]
    files += earlier["files"] if earlier else []
    uncommitted = _uncommitted(project)
    return {
        **found,
        "version": handoffs.VERSION,
        "id": handoff_id,
        "time": int(time.time() * 1000),
        "session": origin.session,
        "host": origin.host,
        "branch": branch,
        "head": git.ask(project.root, "rev-parse", "--verify", "-q", "HEAD", timeout=_GIT_SECONDS),
        "state": _state(found, uncommitted),
        "goal": keeping.safe(goal, 400) or _goal(earlier["goal"] if earlier else "", found["goal"]),
        "note": keeping.safe(note, 4_000) or (earlier["note"] if earlier else ""),
        "files": list(dict.fromkeys(files))[: summary.MAX_FILES],
        "uncommitted": (uncommitted or [])[: summary.MAX_FILES],
    }


def _goal(earlier: str, found: str) -> str:
    return earlier if summary.is_goal(earlier) else found or earlier


def _state(found: Summary, uncommitted: list[str] | None) -> str:
    if found["failed"] and not found["failed"][-1]["fixed"]:
        return "failing"
    if found["todo"] or (found["requests"] and not found["reply"]):
        return "unfinished"
    if uncommitted is None:
        return "stopped"
    return "uncommitted" if uncommitted else "clean"


def _uncommitted(project: Project) -> list[str] | None:
    """None where there is no git, or it is too slow to say."""
    try:
        return [path for _, path in git.uncommitted(project, _GIT_SECONDS)]
    except git.GitError:
        return None
