"""Logging a failed tool call, masked, against the files that it concerns."""

from knowledge_graph.runtime import agentstate, events, filekinds
from knowledge_graph.runtime.commands import mentions
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking, tokens

from . import shell_touches
from .context import Context
from .facts import Failure

_MAX_FILES = 5
_READ_CHARS = 100_000
_ERROR_TOKENS = 120
_COMMAND_TOKENS = 60
_BANNERS = ("===", "___", "⎯⎯⎯")  # as in `=== FAILURES ===`
_CUES = ("error", "fail", "exception", "panic", "fatal", "assert", "not found", "denied", "cannot")


def log(context: Context) -> None:
    command = masking.shorten(context.facts.command, _COMMAND_TOKENS)
    # A failed edit can be reported many times, even after a compaction, and is logged once.
    logged = agentstate.Seen(context.project, context.facts.session, "failed-calls")
    for failure in context.facts.failures:
        if failure.path and failure.call and not logged.claim([("call", failure.call)]):
            continue
        error = masking.mask_ends(failure.error, _READ_CHARS)
        details = {"err": _gist(error), "cmd": command, "tool": failure.tool}
        places = _places(context, failure)
        context.log([context.event(events.FAILED, p, home, **details) for home, p in places])


def _places(context: Context, failure: Failure) -> list[tuple[Project, str]]:
    if failure.path:
        return [place] if (place := context.locate(failure.path)) else []
    command = context.facts.command
    folders = shell_touches.folders(command, context.facts.cwd)
    named = mentions.named_files(command, folders) + mentions.blamed_files(failure.error, folders)
    places = {place[1]: place for place in map(context.locate, named) if place}
    ours = [place for path, place in places.items() if not filekinds.is_vendored(path)]
    return ours[:_MAX_FILES] or [(context.project, "")]


def _gist(error: str) -> str:
    """The lines that say what went wrong, or else the last ones."""
    plain = map(str.strip, error.splitlines())
    lines = [line for line in plain if line and not line.startswith(_BANNERS)]
    if len(lines) > 4:
        telling = [line for line in lines if any(cue in line.lower() for cue in _CUES)]
        lines = list(dict.fromkeys(telling))[:6] or lines[-4:]
    return tokens.shorten(" | ".join(lines), _ERROR_TOKENS)
