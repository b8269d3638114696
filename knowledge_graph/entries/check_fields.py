"""A check as the keys of a rule's comment: making them, faulting them and wording them."""

from collections.abc import Mapping, Sequence

from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import globs
from knowledge_graph.runtime.commands import matching
from knowledge_graph.runtime.guard import checks, patterns

MAX_COMMAND_LENGTH = 200
MAX_VALUES = 20

Values = str | Sequence[str]


def meta_of(
    *,
    pattern: str | None = None,
    regex: bool = False,
    command: Values = (),
    protect: Values = (),
    when: Values = (),
    run: Values = (),
    enforce: bool | None = None,
) -> dict[str, str]:
    """The keys for what was given. Raises UserError for a blank, which would take a key off."""
    meta = {"pattern": pattern, "regex": "yes" * regex} if pattern else {}
    for key, given in {"command": command, "protect": protect, "when": when, "run": run}.items():
        values = [given] if isinstance(given, str) else given
        if not all(map(str.strip, values)):
            raise UserError(f"--{key} is empty. Nothing was saved.")
        if values:
            meta[key] = "\n".join(value.strip() for value in values)
    if enforce is not None:
        meta["enforce"] = "yes" * enforce
    return meta


def flaw(meta: Mapping[str, str]) -> str:
    """Why a rule's check cannot be used, as a sentence with no full stop; empty if it can."""
    if bool(meta.get("when")) != bool(meta.get("run")):
        return "--when and --run go together: the files, and the command that is then owed"
    if len(_values(meta, "run")) > 1:
        return "--run takes one command"
    if "pattern" in meta:
        try:
            patterns.matcher(meta)
        except ValueError as error:
            return f"The pattern cannot be used: {error}"
    for key in ("command", "protect", "when", "run"):
        if len(values := _values(meta, key)) > MAX_VALUES:
            return f"--{key} is given {len(values)} times, and the limit is {MAX_VALUES}"
        for value in values:
            if why := globs.flaw(value) if key in ("protect", "when") else _command_flaw(value):
                return f"--{key} {value[:60]!r} cannot be used: {why}"
    return ""


def described(meta: Mapping[str, str]) -> str:
    """What the check does, as in "refuses `npm install`"; empty if there is none."""
    is_enforced = checks.is_on(meta, "enforce")
    aims = [f"`{words}`" for words in _values(meta, "command")]
    aims += [f"writes to {glob}" for glob in _values(meta, "protect")]
    aims += [f"edits that match {meta['pattern']!r}"] if meta.get("pattern") else []
    parts = [f"{'refuses' if is_enforced else 'warns of'} {', '.join(aims)}"] if aims else []
    if when := ", ".join(_values(meta, "when")):
        verb = "holds the turn for" if is_enforced else "asks for"
        parts.append(f"{verb} `{meta.get('run')}` after edits to {when}")
    return "; ".join(parts)


def _values(meta: Mapping[str, str], key: str) -> list[str]:
    return meta[key].split("\n") if meta.get(key) else []


def _command_flaw(words: str) -> str:
    if len(words) > MAX_COMMAND_LENGTH:
        return f"it has {len(words)} characters, and the limit is {MAX_COMMAND_LENGTH}"
    if not (command := matching.named(words)) or command.end:
        return "it must be one program and its words, with no pipe, && or redirect"
    if command.words and command.words[0].startswith("-"):
        return "it must start with a program"
    return ""
