"""The checks that are in force at this very moment.

Every shell command and edit waits for this, and opening the index would cost as much as starting
Python. So the index leaves a flat list of its checks. A file that changed since, or that lies near
the call and is not listed, is read itself: a rule that was just pulled or typed binds at once.
"""

from __future__ import annotations

import os

from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.project import ROOT_MODULE, below, lineage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from knowledge_graph.runtime.project import Project

# The keys of a rule's comment that give it a check. All but a pattern hold one value a line.
KEYS = ("pattern", "command", "protect", "when")
ALL_KEYS = (*KEYS, "run", "regex", "enforce")
LIST_FILE = "checks.json"
LIST_VERSION = 1
# A file for each check on the user's own prose, which is never edited.
ATTACHED_FOLDER = ".knowledge/checks"

# These two are as in `rules`, spelled out to save its imports.
_NODE_NAMES = ("CLAUDE.md", "AGENTS.md", "SKILL.md")
_RULES_FOLDER = ".claude/rules"
_PACKS_FOLDER = ".knowledge/packs/"


class Check:
    """A rule that has a check. `evidence` is commits with spaces between."""

    __slots__ = ("evidence", "id", "meta", "modules", "path", "text")

    def __init__(
        self,
        rule_id: str,
        text: str,
        path: str,
        modules: list[str],
        meta: Mapping[str, str],
        evidence: str = "",
    ) -> None:
        self.id = rule_id
        self.text = text
        self.path = path
        self.modules = modules
        self.meta = meta
        self.evidence = evidence

    @property
    def is_enforced(self) -> bool:
        return is_on(self.meta, "enforce")

    @property
    def digest(self) -> str:
        from knowledge_graph.runtime.knowledge import digests

        return digests.of(self.text)

    def values(self, key: str) -> list[str]:
        return [line for line in self.meta.get(key, "").split("\n") if line.strip()]

    def matching(self, key: str, paths: list[str]) -> list[str]:
        """Those of `paths` that match a glob under `key`, less the rule's own node."""
        if key not in self.meta:
            return []
        from knowledge_graph.runtime import globs

        values = self.values(key)
        # One with no folder in it, such as `*.lock`, is about the rule's own modules alone.
        rooted = [glob for glob in values if "/" in glob.rstrip("/")]
        found = []
        for path in paths:
            applying = values if self.covers(path) else rooted
            if path != self.path and any(globs.matches(glob, path) for glob in applying):
                found.append(path)
        return found

    def covers(self, path: str) -> bool:
        """Whether a file or folder lies in one of the rule's modules."""
        return any(module in self.modules for module in lineage(path))


def is_on(meta: Mapping[str, str], switch: str) -> bool:
    return meta.get(switch, "").lower() in ("yes", "true")


def has_check(meta: Mapping[str, str]) -> bool:
    return any(meta.get(key) for key in KEYS)


def list_path(project: Project) -> str:
    return os.path.join(project.checkout_data, LIST_FILE)


def in_force(project: Project, near: Iterable[str] = ()) -> list[Check]:
    """The checks for a call on the files or folders `near`. Ask `stands` of one that fires."""
    # A new worktree has no list yet, and the main checkout's has the local rules.
    saved = localfiles.read_json(list_path(project))
    saved = saved or localfiles.read_json(os.path.join(project.data, LIST_FILE))
    listed = saved["files"] if saved.get("version") == LIST_VERSION else {}
    found: dict[str, Check] = {}
    for path in dict.fromkeys([*listed, *_nearby(project, near)]):
        full = os.path.join(project.root, path)
        if not (stamp := localfiles.stamp(full)):
            continue
        if path in listed and listed[path]["stamp"] == stamp:
            held = [Check(*row) for row in listed[path]["checks"]]
        else:
            # A pack's file counts only as the index verified it.
            held = [] if path.startswith(_PACKS_FOLDER) else read(project, path)
        for check in held:
            if check.id not in found or "of" in check.meta:  # What is attached overrides a pack.
                found[check.id] = check
    return list(found.values())


def stands(project: Project, check: Check) -> bool:
    """Whether its rule was neither withdrawn nor superseded, nor its prose taken out."""
    from knowledge_graph.runtime.knowledge import rules

    node, words = check.meta.get("of"), check.meta.get("words") or check.text
    if node and not rules.line_now(project, node, words):
        return False
    return check.id not in rules.retired_ids(project)


def _nearby(project: Project, near: Iterable[str]) -> list[str]:
    modules = dict.fromkeys(module for path in (*near, ROOT_MODULE) for module in lineage(path))
    found = [f"{module}/{name}".removeprefix("./") for module in modules for name in _NODE_NAMES]
    found.append(".claude/CLAUDE.md")
    for folder in (_RULES_FOLDER, ATTACHED_FOLDER):
        found += markdown_in(project, folder)
    return found


def markdown_in(project: Project, folder: str) -> list[str]:
    try:
        children = sorted(os.scandir(os.path.join(project.root, folder)), key=lambda c: c.name)
    except OSError:
        return []
    found = []
    for child in children:
        if child.name.lower().endswith(".md"):
            found.append(f"{folder}/{child.name}")
        elif child.is_dir(follow_symlinks=False):
            found += markdown_in(project, f"{folder}/{child.name}")
    return found


def read(project: Project, path: str) -> list[Check]:
    """The checks that a file holds now."""
    full = os.path.realpath(os.path.join(project.root, path))
    is_ours = below(project.root, full) or below(project.data, full)
    if not (is_ours and os.path.isfile(full) and _may_hold_checks(localfiles.read(full))):
        return []
    from knowledge_graph.runtime.guard import node_checks

    held = [Check(*row) for row in node_checks.parse(localfiles.read_text(full), path)]
    return [check for check in held if has_check(check.meta)]


def _may_hold_checks(data: bytes) -> bool:
    """Most files hold none, and need no decoding. Without its zeros, UTF-16 shows the keys too."""
    data = data.replace(b"\0", b"")
    return b" id=" in data and any(f"{key}=".encode() in data for key in KEYS)
