"""Claude Code's payloads as facts, and our replies in its format."""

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

_REFUSAL = "<tool_use_error>"
_MOVES = ("EnterWorktree", "ExitWorktree")


class Facts(facts.Facts):
    host = hosts.Claude
    hook_files = host.hook_files
    _excludes: list[str] | None = None  # Read when a rule is about to be given.

    def __init__(self, payload: dict[str, Any]) -> None:
        super().__init__(payload)
        self.loaded = text_at(payload, "file_path")
        if _is_another_hosts(payload):
            self.moment = ""
        elif self.step == hosts.BATCH:
            calls = given if isinstance(given := payload.get("tool_calls"), list) else []
            self.failures = _refused_edits(calls)
            self.ends_shell_batch = hosts.SHELL in map(_kind, calls)
            self.moment = self.moment if self.failures or self.ends_shell_batch else ""
            if not self.moment and any(text_at(call, "tool_name") in _MOVES for call in calls):
                self.moment = "move"
        elif self.moment == facts.TOOL:
            self.take_call(payload)
            if self.step != hosts.BEFORE:
                self._read_outcome(payload)
            elif self.kind == hosts.READ:
                self.touches = [(events.READ, self.path)]

    def _read_outcome(self, payload: dict[str, Any]) -> None:
        if self.kind == hosts.SKILL:
            self.skill = self.argument("skill")
        if self.step == hosts.AFTER:
            response = payload.get("tool_response")
            self.output = text_at(response, "stdout") or text_at(response, "content")
            self.is_unfinished = bool(text_at(response, "backgroundTaskId"))
            self.touches = self._touched(self.path, response)
            if response:
                is_cell = self.tool == "NotebookEdit"
                self.original = text_at(response, "old_source" if is_cell else "originalFile")
        elif payload.get("is_interrupt"):
            self.is_unfinished = True
        elif self.command or self.path:
            self.failures = [_failure(payload, text_at(payload, "error"))]

    def _touched(self, path: str, response: object) -> list[tuple[str, str]]:
        if self.kind in hosts.CHANGING:
            is_new = text_at(response, "type") == "create"
            return [(events.CREATED if is_new else events.EDITED, path)]
        if not isinstance(response, dict):
            return []
        if self.kind == hosts.SEARCH:
            return [(events.READ, each) for each in self._searched(path, response)]
        # Only some permission modes report what a shell command changed.
        diff = response.get("bashEditDiff") or {}
        created = [(events.CREATED, each) for each in diff.get("createdFiles") or []]
        return created + [(events.EDITED, each) for each in diff.get("changedFiles") or []]

    def _searched(self, path: str, response: dict[str, Any]) -> list[str]:
        if os.path.isfile(os.path.join(self.cwd, path)):
            return [path]
        from . import searches

        found = "\n".join(response.get("filenames") or [text_at(response, "content")])
        return searches.matched_files(found, self.cwd)

    def host_excludes(self, project: Project, node: str) -> bool:
        from knowledge_graph.runtime import claude_settings

        if self._excludes is None:
            self._excludes = claude_settings.excludes(project)
        return claude_settings.is_excluded(self._excludes, project.path(node))

    def host_loads(self, project: Project, node: str) -> bool:
        from knowledge_graph.runtime.knowledge import node_files, rules

        if not rules.claude_loads(project, node):
            return False
        # Those at and above the folder that it starts in are loaded then; those beside it, never.
        start = project.relative(os.environ.get("CLAUDE_PROJECT_DIR", project.root)) or ROOT_MODULE
        owner = node_files.owner(node)
        head = (
            localfiles.read(project.path(node), first=4096) if node_files.rule_folder(node) else b""
        )
        if owner in lineage(start) and b"\npaths:" not in head:
            return True
        if start not in lineage(owner):
            return False
        if self.command:
            from . import claude_views

            is_bash = self.tool == "Bash"  # It loads nothing for PowerShell.
            return is_bash and claude_views.counts_as_read(self.command, self.cwd, self.output)
        return self.kind in self.host.loading_tools

    def edits(self) -> list[facts.Edit]:
        if self.tool == "NotebookEdit" and not self.failures:
            return [facts.Edit(self.path, self.original or "", self.argument("new_source"))]
        return super().edits()

    def reply(self, text: str, notice: str, refusal: str) -> str:
        # The compactor is sent plain output, and context is rejected.
        return text if self.moment == facts.COMPACTION else super().reply(text, notice, refusal)


def _is_another_hosts(payload: dict[str, Any]) -> bool:
    """Cursor and Copilot CLI run these hooks too, from each settings file."""
    return "cursor_version" in payload or ("timestamp" in payload and "COPILOT_CLI" in os.environ)


def _kind(call: object) -> str:
    return hosts.Claude.tools.get(text_at(call, "tool_name"), "")


def _refused_edits(calls: list[Any]) -> list[facts.Failure]:
    """An edit whose text was not found fires no hook of its own, and shows only in its batch."""
    edits = [(call, text_at(call, "tool_response")) for call in calls]
    return [
        _failure(call, response.removeprefix(_REFUSAL).removesuffix("</tool_use_error>"))
        for call, response in edits
        if response.startswith(_REFUSAL) and _kind(call) in hosts.CHANGING
    ]


def _failure(call: dict[str, Any], error: str) -> facts.Failure:
    return facts.Failure(
        text_at(call, "tool_use_id"), text_at(call, "tool_name"), _path(call), error
    )


def _path(call: dict[str, Any]) -> str:
    given = call.get("tool_input")
    return text_at(given, "file_path") or text_at(given, "notebook_path") or text_at(given, "path")
