"""Changes to tracked files, worked out in memory and then saved all together or not at all."""

import os
from collections.abc import Sequence

from knowledge_graph.core import changes
from knowledge_graph.core.changes import Change
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import TextFile
from knowledge_graph.entries import local_files, nodes, placement, scopes
from knowledge_graph.entries.editor import Editor
from knowledge_graph.entries.model import Entry
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import ROOT_MODULE, Project, module_of


class Draft:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._before: dict[str, TextFile] = {}
        self._after: dict[str, str | None] = {}
        self.staged: dict[str, Change] = {}

    def add(self, rule: Entry, modules: Sequence[str]) -> str:
        """Returns the file that will hold the rule."""
        path, lead = placement.file_for(self.project, rule.id, modules)
        editor = self._editor(path)
        editor.add(rule, lead)
        self._after[path] = editor.text
        return path

    def add_local(self, rule: Entry, modules: Sequence[str]) -> str:
        """Like `add`, for a local rule. It takes the place of an earlier one with its id."""
        self.project.make_data_folder(rules.LOCAL_FOLDER)
        path = local_files.path_of(self.project, rule.id)
        if local_files.is_foreign(self.project, path):
            raise UserError(f"{path} came with the repository. Nothing was saved: remove it first.")
        editor = Editor("", path)
        editor.add(rule, "" if tuple(modules) == (ROOT_MODULE,) else scopes.front_matter(modules))
        self.write(path, editor.text)
        return path

    def replace(self, rule: Entry) -> None:
        editor = self._editor(rule.path)
        editor.replace(rule)
        self._after[rule.path] = editor.text

    def remove(self, rule: Entry) -> None:
        """A file goes with its last rule, if all that is left is the lines we opened it with."""
        editor = self._editor(rule.path)
        if rule.is_local:
            self._after[rule.path] = None
            return
        editor.remove(rule.id)
        left = TextFile(editor.text).readable
        title = placement.title(module_of(rule.path))
        scope = scopes.front_matter(scopes.modules_of(rule.path, left))
        is_ours = left.strip() in (title, scope.strip()) and not self._is_pointed_at(rule.path)
        self._after[rule.path] = None if is_ours else editor.text

    def write(self, path: str, text: str) -> None:
        """Replace a file that is wholly ours."""
        self._text(path)
        self._after[path] = text

    def stage(self, change: Change) -> None:
        """Add a change that was worked out elsewhere."""
        self.staged[change.path] = change

    def changes(self) -> list[Change]:
        found = list(self.staged.values())
        for path, text in sorted(self._after.items()):
            file = self._before[path]
            before = file.encode(file.text) if os.path.exists(self.project.path(path)) else None
            after = None if text is None else file.encode(text)
            if before != after:
                found.append(Change(path, before, after))
        return found

    def diff(self) -> str:
        """Of the files that git would show."""
        return "\n".join(each.diff for each in self.changes() if not rules.is_local(each.path))

    def save(self, removing: Sequence[str] = ()) -> None:
        """`removing` names local files that go in the same step."""
        planned = self.changes()
        for change in planned:
            changes.check_writable(self.project, change)
        changes.apply(self.project, [*planned, *(Change(path, b"", None) for path in removing)])

    def _text(self, path: str) -> str:
        if path not in self._before:
            self._before[path] = nodes.load(self.project, path)
        return self._after.get(path, self._before[path].text) or ""

    def _editor(self, path: str) -> Editor:
        return Editor(self._text(path), path)

    def _is_pointed_at(self, path: str) -> bool:
        beside = nodes.in_module(self.project, module_of(path), ("CLAUDE.md", "AGENTS.md"))
        return path in beside and (len(beside) > 1 or os.path.islink(self.project.path(path)))
