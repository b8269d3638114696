"""What a host reported, in words that are the same for every host."""

import os

from knowledge_graph.runtime import jsonio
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

# The hosts name their events alike, though only Claude Code has them all.
_MOMENTS = {
    "PreToolUse": TOOL,
    "PostToolUse": TOOL,
    "PostToolUseFailure": TOOL,
    "PostToolBatch": TOOL,
    "InstructionsLoaded": LOADED,
    "UserPromptSubmit": PROMPT,
    "SessionStart": SESSION_START,
    "SessionEnd": SESSION_END,
    "SubagentStart": SUBAGENT_START,
    "PreCompact": COMPACTION,
    "Stop": STOP,
}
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

    guides_compactor = False  # Whether what is said before a compaction is heard.
    own_skill = "/knowledge-graph"  # How our skill is invoked.
    hook_files: tuple[str, ...] = ()  # Where `kg install` registers our hooks.
    has_batches = False  # Whether a hook that nobody waits for follows each batch of calls.
    ends_shell_batch = False  # Whether this is that hook, and the batch ran a shell command.
    loaded = ""  # The file of instructions that the host loaded.
    skill = ""  # The name of the skill that the agent invoked.
    command = ""  # The shell command that ran, or is about to.
    is_unfinished = False  # Whether it was interrupted, or goes on in the background.
    output = ""  # What it printed, or what a search found.
    seconds = 0.0  # How long it ran.

    def __init__(self, payload: dict[str, object]) -> None:
        self.event = text_at(payload, "hook_event_name")
        self.session = text_at(payload, "session_id")
        self.agent = text_at(payload, "agent_id")  # Empty for the main agent.
        # Empty for a payload that we have no use for.
        self.moment = PROBE if self.session == _DOCTOR_SESSION else _MOMENTS.get(self.event, "")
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

    def edits(self) -> list[Edit]:
        """What an editing tool changed, or is about to. A shell command's edits are not here."""
        raise NotImplementedError

    def inherited(self) -> str:
        """The part of its parent's conversation that a new subagent starts with."""
        return ""

    def host_excludes(self, project: Project, node: str) -> bool:
        """Whether the host's settings keep this node from the agent."""
        return False

    def host_loads(self, project: Project, node: str) -> bool:
        """Whether the host gives the agent this node, which is in or above a touched module."""
        raise NotImplementedError

    def lines_loaded(self, project: Project, node: str) -> int:
        """How many lines the host gives of a node that it cuts short; 0 for any other."""
        return 0

    def reply(self, text: str, notice: str, refusal: str) -> str:
        """What to print so that `text` reaches the model, `notice` the user, and `refusal` blocks.

        Both hosts read this format. Codex drops a reply that has any other key.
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


def text_at(mapping: object, key: str) -> str:
    """A field of a payload, or nothing if it is missing or is not text."""
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value if isinstance(value, str) else ""
