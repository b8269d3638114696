"""Codex's payloads as facts. It reads through the shell, and reports no failure by itself."""

import os

from knowledge_graph.runtime import hosts, localfiles
from knowledge_graph.runtime.project import ROOT_MODULE, Project, below, lineage, module_of

from . import facts, rollout
from .facts import text_at

_GUIDE_BYTES = 32_768  # for all of them together


class Facts(facts.Facts):
    host = hosts.Codex
    hook_files = host.hook_files

    def __init__(self, payload: dict[str, object]) -> None:
        super().__init__(payload)
        if payload.get("tool_target_is_remote"):
            self.moment = ""
        elif self.moment == facts.TOOL:
            self.take_call(payload)
            if self.step == hosts.AFTER:
                self._read_outcome(payload)
        elif self.moment == facts.STOP:
            self.failures = self._refused_patches()

    def _read_outcome(self, payload: dict[str, object]) -> None:
        if self.kind == hosts.SHELL:
            self.output = text_at(payload, "tool_response")
            status, self.seconds = rollout.outcome(self.transcript, self.call)
            self.take_status(status or 0)
        elif self.patch:
            from . import patches

            self.touches = patches.touches(self.patch)
            self.failures = self._refused_patches()

    def _refused_patches(self) -> list[facts.Failure]:
        return [
            facts.Failure(call, "apply_patch", path, error)
            for call, error in rollout.refused_patches(self.transcript)
            if (path := _refused_file(error))
        ]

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
        if os.path.realpath(project.path(node)) not in self.guides_in(project, module):
            return 0
        if module != ROOT_MODULE:
            start = rollout.start_folder(self.transcript) or project.root
            if below(project.path(module), os.path.realpath(start)) is None:
                return 0
        above = [path for each in lineage(module)[1:] for path in self.guides_in(project, each)]
        return max(0, _GUIDE_BYTES - sum(map(os.path.getsize, above)))


def _refused_file(error: str) -> str:
    """The path in "… expected lines in PATH:" or in "… file to update PATH: reason"."""
    line = error.partition("\n")[0] + " "
    leads = (" lines in ", "' in ", " to update ", " to read ")
    rest = next((line.partition(lead)[2] for lead in leads if lead in line), "")
    return rest.partition(": ")[0].strip()
