"""Claude Code's payloads as facts, and our replies in its format."""

from __future__ import annotations

import os

from knowledge_graph.runtime import events, localfiles
from knowledge_graph.runtime.project import ROOT_MODULE, lineage

from . import facts
from .facts import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from knowledge_graph.runtime.project import Project

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_REFUSAL = "<tool_use_error>"


class Facts(facts.Facts):
    guides_compactor = True
    has_batches = True
    hook_files = (".claude/settings.json", ".claude/settings.local.json")
    _excludes: list[str] | None = None  # Read when a rule is about to be given.

    def __init__(self, payload: dict[str, Any]) -> None:
        super().__init__(payload)
        self._payload = payload
        self._tool = text_at(payload, "tool_name")
        self.loaded = text_at(payload, "file_path")
        if "cursor_version" in payload:
            # Cursor runs these hooks too, from each settings file, with payloads of its own.
            self.moment = ""
        elif self.event == "PostToolBatch":
            calls = given if isinstance(given := payload.get("tool_calls"), list) else []
            self.failures = _refused_edits(calls)
            self.ends_shell_batch = any(text_at(call, "tool_name") == "Bash" for call in calls)
            self.moment = self.moment if self.failures or self.ends_shell_batch else ""
        elif self.event == "PreToolUse" and self._tool in _EDITORS:
            self.moment, self.targets = facts.BEFORE_EDIT, [_path(payload)]
        elif self.event == "PreToolUse" and self._tool == "Bash":
            self.moment = facts.BEFORE_COMMAND
            self.command = text_at(payload.get("tool_input"), "command")
        elif self.event == "PreToolUse":
            self.touches = [(events.READ, _path(payload))] if self._tool == "Read" else []
        elif self.moment == facts.TOOL:
            self._read_outcome(payload)

    def _read_outcome(self, payload: dict[str, Any]) -> None:
        if self._tool == "Skill":
            self.skill = text_at(payload.get("tool_input"), "skill")
        if self._tool == "Bash":
            self.command = text_at(payload.get("tool_input"), "command")
            elapsed = payload.get("duration_ms")
            self.seconds = elapsed / 1000 if isinstance(elapsed, (int, float)) else 0
        if self.event == "PostToolUse":
            response = payload.get("tool_response")
            self.output = text_at(response, "stdout") or text_at(response, "content")
            self.is_unfinished = bool(text_at(response, "backgroundTaskId"))
            self.touches = self._touched(_path(payload), response)
        elif payload.get("is_interrupt"):
            self.is_unfinished = True
        elif self.command or _path(payload):
            self.failures = [_failure(payload, text_at(payload, "error"))]

    def _touched(self, path: str, response: object) -> list[tuple[str, str]]:
        if self._tool in _EDITORS:
            is_new = text_at(response, "type") == "create"
            return [(events.CREATED if is_new else events.EDITED, path)]
        if not isinstance(response, dict):
            return []
        if self._tool == "Grep":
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

            return claude_views.counts_as_read(self.command, self.cwd, self.output)
        return self._tool == "Read" or self._tool in _EDITORS

    def edits(self) -> list[facts.Edit]:
        if self._tool not in _EDITORS or self.failures:
            return []
        path, given = _path(self._payload), self._payload.get("tool_input")
        response = self._payload.get("tool_response")
        if self._tool == "Write":
            old = text_at(response, "originalFile") if response else self._text_now(path)
            return [facts.Edit(path, old, text_at(given, "content"))]
        if self._tool == "NotebookEdit":
            return [facts.Edit(path, text_at(response, "old_source"), text_at(given, "new_source"))]
        parts = given.get("edits", [given]) if isinstance(given, dict) else []
        return self._replacements(path, parts, response)

    def _replacements(self, path: str, parts: list[Any], response: object) -> list[facts.Edit]:
        """The whole file before and after if that can be had, as a part may be half a line."""
        pairs = [(text_at(part, "old_string"), text_at(part, "new_string")) for part in parts]
        is_done = self.moment != facts.BEFORE_EDIT
        before = text_at(response, "originalFile") if is_done else self._text_now(path)
        before = after = before.replace("\r\n", "\n")
        if is_done and not before and len(pairs) == 1:
            (old, new), now = pairs[0], self._text_now(path).replace("\r\n", "\n")
            before = after = now.replace(new, old) if new and now.count(new) == 1 else ""
        if not all(old and old in before for old, _ in pairs):
            return [facts.Edit(path, old, new) for old, new in pairs]
        for (old, new), part in zip(pairs, parts, strict=True):
            after = after.replace(old, new, -1 if part.get("replace_all") else 1)
        return [facts.Edit(path, before, after)]

    def _text_now(self, path: str) -> str:
        real = os.path.realpath(os.path.join(self.cwd, path))
        return localfiles.read_text(real) if os.path.isfile(real) else ""

    def reply(self, text: str, notice: str, refusal: str) -> str:
        # The compactor is sent plain output, and context is rejected.
        return text if self.moment == facts.COMPACTION else super().reply(text, notice, refusal)


def _refused_edits(calls: list[Any]) -> list[facts.Failure]:
    """An edit whose text was not found fires no hook of its own, and shows only in its batch."""
    edits = [(call, text_at(call, "tool_response")) for call in calls]
    return [
        _failure(call, response.removeprefix(_REFUSAL).removesuffix("</tool_use_error>"))
        for call, response in edits
        if response.startswith(_REFUSAL) and call.get("tool_name") in _EDITORS
    ]


def _failure(call: dict[str, Any], error: str) -> facts.Failure:
    return facts.Failure(
        text_at(call, "tool_use_id"), text_at(call, "tool_name"), _path(call), error
    )


def _path(call: dict[str, Any]) -> str:
    given = call.get("tool_input")
    return text_at(given, "file_path") or text_at(given, "notebook_path") or text_at(given, "path")
