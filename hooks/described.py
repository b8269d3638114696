"""A payload as facts, as far as the host's description tells. Its adapter adds the oddities."""

from __future__ import annotations

import os

from knowledge_graph.runtime import events, hosts, localfiles
from knowledge_graph.runtime.project import ROOT_MODULE, lineage

from . import facts
from .facts import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from knowledge_graph.runtime.project import Project

_OUR_WORDS = "knowledge-graph:"  # `sections.MARKER`, spelled out to save its imports.
_HEAD_BYTES = 4096


class Facts(facts.Facts):
    def __init__(self, payload: dict[str, Any]) -> None:
        renamed = {ours: payload[key] for key, ours in self.host.fields.items() if key in payload}
        payload = payload | renamed
        super().__init__(payload)
        self._start = self.cwd
        if self.moment == facts.PROMPT:
            self.prompt = self.typed(self.prompt)
            # Our reason for holding a turn comes back as if the user had typed it.
            if not self.prompt or self.prompt.startswith(_OUR_WORDS):
                self.moment = ""
        elif self.moment == facts.TOOL:
            self.take_call(payload)
            if self.command:
                self.cwd = os.path.join(self.cwd, self.argument(*self.host.folder_keys) or "")
                self.cwd = os.path.normpath(self.cwd)
            if self.step != hosts.BEFORE:
                self._take_outcome(payload)

    def typed(self, prompt: str) -> str:
        """The prompt without what the host added to it."""
        return prompt

    def take_result(self, payload: dict[str, Any]) -> None:
        """Read what a call that the host counts as a success gave, and call `succeeded`."""
        raise NotImplementedError

    def take_error(self, error: str) -> None:
        # A call that we denied was never tried.
        if (self.command or self.path) and self.kind != hosts.SEARCH and _OUR_WORDS not in error:
            tool = "Read" if self.kind == hosts.READ else self.tool
            self.failures = [facts.Failure(self.call, tool, self.path, error)]

    def _take_outcome(self, payload: dict[str, Any]) -> None:
        if payload.get("is_interrupt"):
            self.is_unfinished = True
        elif self.step == hosts.AFTER:
            self.take_result(payload)
        else:
            if self.patch:
                from . import patches

                named = [path for _, path in patches.touches(self.patch)]
                error = text_at(payload, "error")
                self.path = next((path for path in named if path in error), "")
            self.take_error(text_at(payload, "error"))

    def succeeded(self, output: str, status: int | None = 0, is_new: bool = False) -> None:
        """`status` is a command's, and None while it still runs."""
        if self.kind == hosts.SHELL:
            self.output, self.is_unfinished = output, status is None
            self.take_status(status or 0)
        elif self.kind == hosts.READ:
            self.touches = [(events.READ, self.path)]
        elif self.kind == hosts.SEARCH:
            self.output = output
            self.touches = [(events.READ, path) for path in self._searched()]
        elif self.kind == hosts.SKILL:
            self.skill = self.argument("skill", "name")
        elif self.patch:
            from . import patches

            self.touches = patches.touches(self.patch)
        elif self.kind:
            self.touches = [(events.CREATED if is_new else events.EDITED, self.path)]

    def _searched(self) -> list[str]:
        searched = os.path.join(self.cwd, self.path)
        if os.path.isfile(searched):
            return [searched]
        from . import searches

        found = self.output.replace("\nFile: ", "\n")
        return searches.matched_files(found, self.cwd) or searches.matched_files(found, searched)

    def host_loads(self, project: Project, node: str) -> bool:
        from knowledge_graph.runtime.knowledge import node_files

        if os.path.isabs(node):
            return False
        owner = node_files.owner(node)
        is_above = owner in lineage(project.relative(self._start) or ROOT_MODULE)
        if folder := node_files.rule_folder(node):
            if not (is_above and folder in self.host.rule_folders):
                return False
            key = f"\n{self.host.rule_folders[folder]}:".encode()
            waits = key in localfiles.read(project.path(node), first=_HEAD_BYTES)
            return self.kind == hosts.READ or not waits
        if not is_above and self.kind not in self.host.loading_tools:
            return False
        return os.path.realpath(project.path(node)) in self.guides_in(project, owner)
