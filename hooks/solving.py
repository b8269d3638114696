"""Pairing each failure with the edits that ended it, and saying so when it comes back."""

from __future__ import annotations

import time

from knowledge_graph.runtime import events, filekinds
from knowledge_graph.runtime.commands import runs
from knowledge_graph.runtime.guard import solutions
from knowledge_graph.runtime.guard.finding import quoted
from knowledge_graph.runtime.text import masking, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from knowledge_graph.runtime.agentstate import Step
    from knowledge_graph.runtime.commands.diagnostics import Problem
    from knowledge_graph.runtime.guard.hunks import Hunk
    from knowledge_graph.runtime.guard.solutions import Error

    from .context import Context
    from .edits import Changes
    from .facts import Failure

# After this long, or this many files, nobody can tell which edit it was.
_PATIENCE_SECONDS = 3 * 3600
_MAX_FILES = 12
_READ_CHARS = 200_000
_ERROR_TOKENS = 40
_MOST_RECALLED = 2
_OUTPUTS = (".log", ".out", ".tmp", ".o", ".exe")


def follow(context: Context, changes: Changes, written: list[str]) -> None:
    """Take in one tool call: what it changed, then whether it failed or passed."""
    facts = context.facts
    for failure in facts.failures:
        if failure.path:
            _edit_failed(context, failure)
    if context.trail.is_open():
        _edited(context, changes, written)
    if facts.command and runs.of(facts.command):
        _ran(context, _checked_by(facts.command))


def _checked_by(command: str) -> list[list[str]]:
    return runs.of(masking.mask_ends(command, _READ_CHARS))


def _edit_failed(context: Context, failure: Failure) -> None:
    place = context.locate(failure.path)
    # Only an error that quotes the text it missed is about the file, and not about the tool.
    if place and failure.tool != "Read" and "\n" in failure.error.strip():
        words = tokens.ends(failure.error, _READ_CHARS).split()
        error = _error(f"{place[1]} {' '.join(words)}", failure.error, {})
        # A host may report a refused edit again and again.
        if not failure.call or context.seen.claim([("failed edit", failure.call)]):
            _failed(context, [error], {"path": place[1]})


def _edited(context: Context, changes: Changes, written: list[str]) -> None:
    hunks = [hunk for _, changed in changes for hunk in changed]
    if context.facts.command:
        # What the failing check writes by itself is its output.
        checked = _checked_by(context.facts.command)
        is_check = any(step.get("runs") == checked for step in _steps(context))
        seen = written if is_check else [*written, *(hunk.path for hunk in hunks)]
        paths = [path for path in seen if "." in path and not path.endswith(_OUTPUTS)]
        hows = dict.fromkeys(paths, f"by {quoted(context.facts.command)}" if paths else "")
    else:
        telling = sorted(hunks, key=lambda hunk: any(map(str.strip, hunk.removed + hunk.added)))
        latest = {hunk.path: hunk for hunk in telling}
        hows = dict.fromkeys(written, "edited") | {p: _how(hunk) for p, hunk in latest.items()}
    sources = [path for path in hows if not filekinds.is_generated(path)]
    steps: list[Step] = [{"path": path, "how": hows[path]} for path in sources]
    if steps:
        context.trail.add(*steps)
        _settle(context, lambda failure: failure.get("path") in hows)


def _how(hunk: Hunk) -> str:
    old, new = (next(filter(str.strip, side), "") for side in (hunk.removed, hunk.added))
    more = ", …" if max(len(hunk.removed), len(hunk.added)) > 1 else ""
    if old and new:
        return f"{quoted(old)} → {quoted(new)}{more}"
    return f"{'added' if new else 'removed'} {quoted(new or old)}{more}"


def _ran(context: Context, checked: list[list[str]]) -> None:
    facts = context.facts
    failure = next((each for each in facts.failures if not each.path), None)
    if failure or runs.hides_status(facts.command):
        from knowledge_graph.runtime.commands import diagnostics

        output = tokens.ends(failure.error if failure else facts.output, _READ_CHARS)
        output = output.replace(context.project.root + "/", "")
        if found := diagnostics.problems(output, guess=bool(failure)):
            _failed(context, list(map(_of_problem, found)), {"runs": checked})
        # A piped check passed only if what is left of its output does not say otherwise.
        if failure or found or diagnostics.sounds_bad(output):
            return
    _settle(
        context, lambda step: "runs" in step and runs.covers(checked, step["runs"], _blamed(step))
    )


def _of_problem(problem: Problem) -> Error:
    details = {name: value for name, value in problem.details.items() if value}
    # Source lines may hold secrets, and only have to be compared.
    if "code" in details:
        details["code"] = solutions.key_of(details["code"])
    return _error(problem.message, problem.text, {k: masking.mask(v) for k, v in details.items()})


def _error(message: str, text: str, details: dict[str, str]) -> Error:
    shown = masking.shorten(text, _ERROR_TOKENS)
    return {"key": solutions.key_of(message), "error": shown, "details": details}


def _blamed(failure: Step) -> list[str]:
    return [
        each["details"].get(name, "") for each in failure["errors"] for name in ("file", "test")
    ]


def _failed(context: Context, errors: list[Error], what: Step) -> None:
    unsolved = [error for step in _steps(context) for error in step.get("errors", ())]
    context.trail.add({"errors": errors, **what})
    lines: dict[str, str] = {}
    for error in errors:
        if not (solution := solutions.find(context.project, error)):
            continue
        if not any(solutions.is_same(error, each) for each in unsolved):
            solution["seen"].append((int(time.time()), context.facts.session))
            solutions.save(context.project, solution)
        fix = solutions.describe(solution)
        if context.seen.claim([("solved", error["key"], fix)]):
            lines.setdefault(fix, f'"{error["error"]}" was solved before, in {fix}.')
    if lines:
        context.say("This error " + "\nThe error ".join([*lines.values()][:_MOST_RECALLED]))


def _settle(context: Context, is_over: Callable[[Step], bool]) -> None:
    """Keep the solution of each failure that is over, and take it off the trail."""
    steps = _steps(context)
    over = [at for at, step in enumerate(steps) if "errors" in step and is_over(step)]
    solved: list[tuple[Error, dict[str, str]]] = []
    # From the last failure back, so that the edits which made an error go come first.
    for at in reversed(over):
        only = steps[at].get("path")
        edits = {
            s["path"]: s["how"] for s in steps[at:] if "how" in s and only in (None, s["path"])
        }
        for error in steps[at]["errors"]:
            if known := next((e for other, e in solved if solutions.is_same(other, error)), None):
                known |= {path: how for path, how in edits.items() if path not in known}
            elif edits:
                solved.append((error, dict(edits)))
    for error, edits in solved:
        if len(edits) <= _MAX_FILES:
            earlier = solutions.find(context.project, error)
            seen = earlier["seen"] if earlier else [(int(time.time()), context.facts.session)]
            solutions.save(context.project, {**error, "edits": edits, "seen": seen})
    passed = [steps[at]["runs"] for at in over if "runs" in steps[at]]
    context.log([context.event(events.PASSED, "", runs=each) for each in passed])
    left = [step for at, step in enumerate(steps) if at not in over]
    if not any("errors" in step for step in left):
        context.trail.replace([])
    elif over:
        context.trail.replace(left)


def _steps(context: Context) -> list[Step]:
    return [step for step in context.trail.steps() if time.time() - step["t"] < _PATIENCE_SECONDS]
