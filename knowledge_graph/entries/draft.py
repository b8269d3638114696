"""Changes to tracked files, worked out in memory and then saved all together or not at all."""

import os
import re
from collections.abc import Sequence

from knowledge_graph.core import changes, tree
from knowledge_graph.core.changes import Change
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import TextFile
from knowledge_graph.documents import frontmatter
from knowledge_graph.entries import hazards, local_files, nodes, placement, scopes, side_files
from knowledge_graph.entries.editor import Editor
from knowledge_graph.entries.model import Entry
from knowledge_graph.runtime import git, localfiles
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import ROOT_MODULE, Project, module_of

_FORMATTER_SETTINGS = (".prettierrc", "prettier.config.", "package.json")


class Draft:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._before: dict[str, TextFile] = {}
        self._after: dict[str, str | None] = {}
        self.staged: dict[str, Change] = {}

    def add(self, rule: Entry, modules: Sequence[str]) -> str:
        """Returns the file that will hold the rule."""
        return self.add_at(rule, *placement.file_for(self.project, rule.id, modules))

    def add_at(self, rule: Entry, path: str, lead: str) -> str:
        """Like `add`, to a file that the caller chose. `lead` opens it if it is new."""
        placement.refuse_omitted(self.project, path)
        editor = self._editor(path)
        editor.add(rule, lead)
        self._after[path] = editor.text
        self._declare(path, is_shared=not editor.is_for(rule))
        return path

    def append(self, node: str, text: str, front: str) -> None:
        """Add text to the end of a node, which starts with `front` if it is new."""
        placement.refuse_omitted(self.project, node)
        before = self._text(node) or front
        gap = "\n" * (1 if before.endswith("\n") else 2) if before else ""
        self._after[node] = before + (gap + text).replace("\n", TextFile(before).newline)
        self._declare(node, is_shared="<!-- kg " in text)

    def _declare(self, node: str, is_shared: bool) -> None:
        """Keep a node out of npm's tarball, and have git merge it if branches will share it."""
        if node.startswith(f"{rules.RULES_FOLDER}/") and hazards.npm_packs_everything(self.project):
            self.write(side_files.NPM_IGNORE, self._text(side_files.NPM_IGNORE) or "*\n")
        attributes = side_files.attributes_file(node)
        # Whoever has chosen how this file merges keeps their choice.
        chosen = git.ask(self.project.root, "check-attr", "merge", "--", node)
        if is_shared and chosen.endswith(": unspecified") and self._is_open(attributes):
            self.write(attributes, side_files.with_union(self._text(attributes), node))

    def delete(self, node: str) -> None:
        self._text(node)
        self._after[node] = None
        attributes = side_files.attributes_file(node)
        if self._is_open(attributes) and (text := self._text(attributes)):
            self._after[attributes] = side_files.without_union(text, node) or None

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
        """A file goes with its last rule, if all that is left is the lines we opened it with.

        A node with a committed rule stays. Otherwise git could take its going for a renaming, and
        carry another branch's new rule off to some other module.
        """
        editor = self._editor(rule.path)
        if rule.is_local:
            self._after[rule.path] = None
            return
        editor.remove(rule.id, keep_place=not editor.is_for(rule) and self._is_committed(rule))
        self._after[rule.path] = editor.text
        left = TextFile(editor.text).readable
        if rule.path.startswith(f"{rules.RULES_FOLDER}/"):
            left = frontmatter.split_as_hosts(left)[1]
        is_ours = left.strip() == ("" if editor.is_for(rule) else placement.title(rule.module))
        if is_ours and not self._is_pointed_at(rule.path):
            self.delete(rule.path)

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
        return Editor(self._text(path), path, _rewraps_prose(self.project))

    def _is_open(self, path: str) -> bool:
        """Whether a side file can be written. Git follows no link to one."""
        full = self.project.path(path)
        if os.path.lexists(full):
            return os.path.isfile(full) and not os.path.islink(full) and os.access(full, os.W_OK)
        return not tree.is_left_out(self.project, path)

    def _is_committed(self, rule: Entry) -> bool:
        committed = git.ask(self.project.root, "cat-file", "blob", f"HEAD:./{rule.path}")
        return f"id={rule.id}" in committed

    def _is_pointed_at(self, path: str) -> bool:
        beside = nodes.in_module(self.project, module_of(path), ("CLAUDE.md", "AGENTS.md"))
        return path in beside and (len(beside) > 1 or os.path.islink(self.project.path(path)))


def _rewraps_prose(project: Project) -> bool:
    names = (name for name in os.listdir(project.root) if name.startswith(_FORMATTER_SETTINGS))
    texts = (localfiles.read_text(project.path(name)) for name in names)
    return any(re.search(r"proseWrap\W+always", text) for text in texts)
