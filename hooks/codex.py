"""Codex's payloads as facts. It reads through the shell, and reports no failure by itself."""

import os

from knowledge_graph.runtime.project import Project, below

from . import facts, rollout
from .facts import text_at

_PATCHER = "apply_patch"
# From these, status 1 is an answer: nothing matched, or the files differ.
_ASKERS = ("grep", "egrep", "rg", "diff", "cmp", "test", "[", "which")
# The first of these in a folder is the one that Codex loads.
_NODE_NAMES = ("AGENTS.override.md", "AGENTS.md")


class Facts(facts.Facts):
    own_skill = "$knowledge-graph"

    def __init__(self, payload: dict[str, object]) -> None:
        super().__init__(payload)
        tool, given = text_at(payload, "tool_name"), text_at(payload.get("tool_input"), "command")
        self._patch = given if tool == _PATCHER else ""
        if payload.get("tool_target_is_remote"):
            self.moment = ""
        elif self.event == "PreToolUse" and self._patch:
            from . import patches

            self.moment = facts.BEFORE_EDIT
            self.targets = [path for _, path in patches.touches(self._patch)]
        elif self.event == "PreToolUse":
            self.moment, self.command = facts.BEFORE_COMMAND if tool == "Bash" else "", given
        elif self.moment == facts.TOOL and tool == "Bash":
            self._read_command(given, payload)
        elif self.moment == facts.TOOL and self._patch:
            from . import patches

            self.touches = patches.touches(self._patch)
            self.failures = self._refused_patches()
        elif self.moment == facts.STOP:
            self.failures = self._refused_patches()

    def _read_command(self, command: str, payload: dict[str, object]) -> None:
        call = text_at(payload, "tool_use_id")
        self.command = command
        self.output = text_at(payload, "tool_response")
        status, self.seconds = rollout.outcome(self.transcript, call)
        if status and not (status == 1 and _ends_in_question(command)):
            self.failures = [facts.Failure(call, "Bash", "", f"Exit code {status}\n{self.output}")]

    def _refused_patches(self) -> list[facts.Failure]:
        return [
            facts.Failure(call, _PATCHER, path, error)
            for call, error in rollout.refused_patches(self.transcript)
            if (path := _refused_file(error))
        ]

    def edits(self) -> list[facts.Edit]:
        from . import patches

        return patches.edits(self._patch)

    def inherited(self) -> str:
        return rollout.text(self.transcript)

    def host_loads(self, project: Project, node: str) -> bool:
        """Only at its start, and only from the root down to the folder that it starts in."""
        folder = os.path.dirname(project.path(node))
        loaded = next(filter(os.path.isfile, (os.path.join(folder, n) for n in _NODE_NAMES)), "")
        if not loaded or os.path.realpath(loaded) != os.path.realpath(project.path(node)):
            return False
        if folder == project.root:
            return True
        start = rollout.start_folder(self.transcript) or project.root
        return below(folder, os.path.realpath(start)) is not None


def _ends_in_question(line: str) -> bool:
    from knowledge_graph.runtime.commands import shell

    return any(shell.program(command) in _ASKERS for _, command in shell.commands(line)[-1:])


def _refused_file(error: str) -> str:
    """The path in "… expected lines in PATH:" or in "… file to update PATH: reason"."""
    line = error.partition("\n")[0] + " "
    leads = (" lines in ", "' in ", " to update ", " to read ")
    rest = next((line.partition(lead)[2] for lead in leads if lead in line), "")
    return rest.partition(": ")[0].strip()
