"""Codex's payloads as facts. It reads through the shell, and reports no failure by itself."""

import os

from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.project import ROOT_MODULE, Project, below, lineage, module_of

from . import facts, rollout
from .facts import text_at

_PATCHER = "apply_patch"
# From these, status 1 is an answer: nothing matched, or the files differ.
_ASKERS = ("grep", "egrep", "rg", "diff", "cmp", "test", "[", "which")
# The first of these in a folder is the one that Codex loads.
_NODE_NAMES = ("AGENTS.override.md", "AGENTS.md")
_GUIDE_BYTES = 32_768  # for all of them together


class Facts(facts.Facts):
    hook_files = (".codex/hooks.json",)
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
        room = self._room_for(project, node)
        return bool(room) and os.path.getsize(project.path(node)) <= room

    def lines_loaded(self, project: Project, node: str) -> int:
        return localfiles.read(project.path(node), first=self._room_for(project, node)).count(b"\n")

    def _room_for(self, project: Project, node: str) -> int:
        """It loads only at its start, from the root down to where it starts, and so many bytes."""
        if os.path.isabs(node):
            return 0
        module = module_of(node)
        loaded = _guide_in(project, module)
        if not loaded or os.path.realpath(loaded) != os.path.realpath(project.path(node)):
            return 0
        if module != ROOT_MODULE:
            start = rollout.start_folder(self.transcript) or project.root
            if below(project.path(module), os.path.realpath(start)) is None:
                return 0
        above = filter(None, (_guide_in(project, each) for each in lineage(module)[1:]))
        return max(0, _GUIDE_BYTES - sum(map(os.path.getsize, above)))


def _guide_in(project: Project, module: str) -> str:
    for name in (*_NODE_NAMES, "CLAUDE.md"):
        if os.path.isfile(path := project.path(f"{module}/{name}")):
            return path if name in _NODE_NAMES or _falls_back(project) else ""
    return ""


def _falls_back(project: Project) -> bool:
    lines = localfiles.read(project.path(".codex/config.toml")).splitlines()
    return any(line.startswith(b"project_doc_fallback") and b"CLAUDE.md" in line for line in lines)


def _ends_in_question(line: str) -> bool:
    from knowledge_graph.runtime.commands import shell

    return any(shell.program(command) in _ASKERS for _, command in shell.commands(line)[-1:])


def _refused_file(error: str) -> str:
    """The path in "… expected lines in PATH:" or in "… file to update PATH: reason"."""
    line = error.partition("\n")[0] + " "
    leads = (" lines in ", "' in ", " to update ", " to read ")
    rest = next((line.partition(lead)[2] for lead in leads if lead in line), "")
    return rest.partition(": ")[0].strip()
