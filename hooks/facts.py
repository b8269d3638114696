"""What a host reported, in words that are the same for every host."""

from __future__ import annotations

import os

from knowledge_graph.runtime import hosts, jsonio, localfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from knowledge_graph.runtime.project import Project

# The moments. Each is handled by the module `on_<moment>`.
TOOL = "tool"
BEFORE_EDIT = "before_edit"
BEFORE_COMMAND = "before_command"
LOADED = "loaded"
PROMPT = "prompt"
SESSION_START = "session_start"
SESSION_END = "session_end"
SUBAGENT_START = "subagent_start"
COMPACTION = "compaction"
STOP = "stop"
PROBE = "probe"

_MOMENTS = {
    hosts.BEFORE: TOOL,
    hosts.AFTER: TOOL,
    hosts.FAILED: TOOL,
    hosts.BATCH: TOOL,
    hosts.LOADED: LOADED,
    hosts.PROMPT: PROMPT,
    hosts.START: SESSION_START,
    hosts.END: SESSION_END,
    hosts.SUBAGENT: SUBAGENT_START,
    hosts.COMPACT: COMPACTION,
    hosts.STOP: STOP,
}
# From these, status 1 is an answer: nothing matched, or the files differ.
_ASKERS = ("grep", "egrep", "rg", "diff", "cmp", "test", "[", "which")
_DOCTOR_SESSION = "kg-doctor"


class Failure:
    """A tool call that failed on `path`, or that ran the facts' command if there is no path."""

    def __init__(self, call: str, tool: str, path: str, error: str) -> None:
        self.call = call
        self.tool = tool
        self.path = path
        self.error = error


class Edit:
    """`old` became `new` in `path`. They are the whole file or a part, as the host reported it."""

    def __init__(self, path: str, old: str, new: str) -> None:
        self.path = path
        self.old = old
        self.new = new


class Facts:
    """What all payloads share. An adapter adds the rest. Paths may be relative to `cwd`."""

    host: type[hosts.Host] = hosts.Claude
    hook_files: tuple[str, ...] = ()  # Where an early release registered fewer hooks.
    ends_shell_batch = False  # Whether this hook follows a batch that ran a shell command.
    tool = ""  # The host's name for the tool that was called.
    kind = ""  # Which of the kinds in `hosts` that is.
    call = ""  # The call's id, if the host has one.
    path = ""  # The file that it names.
    patch = ""
    original: str | None = None  # What that file held before the call, if the host tells.
    hides_edits = False  # Whether only git can tell what an editing tool changed.
    loaded = ""  # The file of instructions that the host loaded.
    skill = ""  # The name of the skill that the agent invoked.
    command = ""  # The shell command that ran, or is about to.
    is_unfinished = False  # Whether it was interrupted, or goes on in the background.
    output = ""  # What it printed, or what a search found.
    seconds = 0.0  # How long it ran.

    def __init__(self, payload: dict[str, object]) -> None:
        self.event = text_at(payload, "hook_event_name")
        self.step = self.host.events.get(self.event, "")
        self.session = text_at(payload, "session_id")
        self.agent = text_at(payload, "agent_id")  # Empty for the main agent.
        # Empty for a payload that we have no use for.
        self.moment = PROBE if self.session == _DOCTOR_SESSION else _MOMENTS.get(self.step, "")
        self.cwd = text_at(payload, "cwd") or os.getcwd()
        self.transcript = text_at(payload, "transcript_path")
        self.after_compaction = payload.get("source") == "compact"
        self.is_resumed = payload.get("source") == "resume"
        self.prompt = text_at(payload, "prompt")
        self.last_reply = text_at(payload, "last_assistant_message")
        # An event's kind and a path, for each file that the host itself says was read or written.
        self.touches: list[tuple[str, str]] = []
        self.targets: list[str] = []  # The files that an editing tool is about to change.
        self.is_held = payload.get("stop_hook_active") is True  # The turn was held just before.
        self.failures: list[Failure] = []
        self.given: dict[str, Any] = {}  # A tool's arguments.

    @property
    def own_skill(self) -> str:
        return self.host.own_skill

    @property
    def has_batches(self) -> bool:
        """Whether a hook that nobody waits for follows each batch of calls."""
        return hosts.BATCH in self.host.events

    def argument(self, *keys: str) -> str:
        """The first of these arguments that the call has."""
        return next(filter(None, (text_at(self.given, key) for key in keys)), "")

    def take_call(self, payload: dict[str, Any]) -> None:
        """Read which tool is called on what. That is all there is to know before it runs."""
        self.tool, self.call = text_at(payload, "tool_name"), text_at(payload, "tool_use_id")
        self.kind = self.host.tools.get(self.tool, "")
        self.given = given if isinstance(given := payload.get("tool_input"), dict) else {}
        self.path = self.argument(*self.host.path_keys)
        if self.kind == hosts.SHELL:
            self._take_command(payload.get("duration_ms"))
        elif self.kind == hosts.PATCH:
            self.patch = self.argument(self.host.patch_key)
        if self.step != hosts.BEFORE:
            return
        if self.patch:
            from . import patches

            self.moment = BEFORE_EDIT
            self.targets = [path for _, path in patches.touches(self.patch)]
        elif self.kind in hosts.CHANGING:
            self.moment, self.targets = BEFORE_EDIT, [self.path]
        elif self.kind != hosts.READ:
            self.moment = BEFORE_COMMAND if self.command else ""

    def _take_command(self, elapsed: object) -> None:
        self.command, self.path = self.argument("command"), ""
        self.seconds = elapsed / 1000 if isinstance(elapsed, (int, float)) else 0
        if self.tool.lower() == "powershell":
            from knowledge_graph.runtime.commands import powershell

            self.command = powershell.as_posix(self.command)

    def take_status(self, status: int) -> None:
        """For a host that leaves it to us whether a command failed."""
        if status and not (status == 1 and _ends_in_question(self.command)):
            error = f"Exit code {status}\n{self.output}"
            self.failures = [Failure(self.call, self.tool, "", error)]

    def edits(self) -> list[Edit]:
        """What an editing tool changed, or is about to. A shell command's edits are not here."""
        if self.patch:
            from . import patches

            return [Edit(*change) for change in patches.changes(self.patch)]
        if self.kind not in hosts.CHANGING or self.failures:
            return []
        if self.kind == hosts.WRITE:
            old = self._text_now() if self.original is None else self.original
            return [Edit(self.path, old, self.argument(self.host.content_key))]
        return self._replacements(self.given.get("edits", [self.given]))

    def _replacements(self, parts: list[Any]) -> list[Edit]:
        """The whole file before and after if that can be had, as a part may be half a line."""
        old_key, new_key, all_key = self.host.edit_keys
        pairs = [(text_at(part, old_key), text_at(part, new_key)) for part in parts]
        is_done = self.moment != BEFORE_EDIT
        before = (self.original or "") if is_done else self._text_now()
        before = after = before.replace("\r\n", "\n")
        if is_done and not before and len(pairs) == 1:
            (old, new), now = pairs[0], self._text_now().replace("\r\n", "\n")
            before = after = now.replace(new, old) if new and now.count(new) == 1 else ""
        if not all(old and old in before for old, _ in pairs):
            return [Edit(self.path, old, new) for old, new in pairs]
        for (old, new), part in zip(pairs, parts, strict=True):
            after = after.replace(old, new, -1 if part.get(all_key) else 1)
        return [Edit(self.path, before, after)]

    def _text_now(self) -> str:
        real = os.path.realpath(os.path.join(self.cwd, self.path))
        return localfiles.read_text(real) if os.path.isfile(real) else ""

    def inherited(self) -> str:
        """The part of its parent's conversation that a new subagent starts with."""
        return ""

    def host_excludes(self, project: Project, node: str) -> bool:
        """Whether the host's settings keep this node from the agent."""
        return False

    def host_loads(self, project: Project, node: str) -> bool:
        """Whether the host gives the agent this node, which is in or above a touched module."""
        raise NotImplementedError

    def guides_in(self, project: Project, module: str) -> list[str]:
        """The real paths of the module's guides that the host would load."""
        found = []
        for name in (*self.host.guides, *self.host.optional_guides):
            path = project.path(f"{module}/{name}")
            if os.path.isfile(path) and (name in self.host.guides or self._opts_in(project, name)):
                found.append(os.path.realpath(path))
        return found[:1] if self.host.loads_one_guide else found

    def _opts_in(self, project: Project, guide: str) -> bool:
        settings = localfiles.read_text(project.path(self.host.server_file))
        kept = [line for line in settings.splitlines() if not line.lstrip().startswith(("#", "//"))]
        return guide in "".join(kept).partition(self.host.guides_key)[2].partition("]")[0]

    def lines_loaded(self, project: Project, node: str) -> int:
        """How many lines the host gives of a node that it cuts short; 0 for any other."""
        return 0

    def reply(self, text: str, notice: str, refusal: str) -> str:
        """What to print so that `text` reaches the model, `notice` the user, and `refusal` blocks.

        Most hosts read this format. Codex drops a reply that has any other key.
        """
        output = {"additionalContext": text} if text else {}
        reply: dict[str, object] = {"systemMessage": notice} if notice else {}
        if refusal and self.moment == STOP:
            reply |= {"decision": "block", "reason": refusal}
        elif refusal:
            output |= {"permissionDecision": "deny", "permissionDecisionReason": refusal}
        if output:
            reply["hookSpecificOutput"] = {"hookEventName": self.event} | output
        return jsonio.dumps(reply) if reply else ""


def _ends_in_question(line: str) -> bool:
    from knowledge_graph.runtime.commands import shell

    return any(shell.program(command) in _ASKERS for _, command in shell.commands(line)[-1:])


def text_at(mapping: object, key: str) -> str:
    """A field of a payload, or nothing if it is missing or is not text."""
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value if isinstance(value, str) else ""
