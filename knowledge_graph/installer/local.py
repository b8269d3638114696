"""An install that git does not see: no tracked file changes, and new ones are excluded."""

import re

from knowledge_graph.core import files
from knowledge_graph.installer.text_merge import Block, Without
from knowledge_graph.installer.wiring import LOCAL_SETTINGS, SETTINGS, Target, is_guide
from knowledge_graph.runtime import git
from knowledge_graph.runtime.knowledge.rules import INDEX_PATH
from knowledge_graph.runtime.project import Project


def is_on(project: Project) -> bool:
    path = _exclude_file(project)
    return bool(path) and _block(project).is_in(files.read_text(project.path(path)))


def narrowed(project: Project, targets: list[Target]) -> list[Target]:
    """`targets` less what git tracks or only teammates need, and the means to hide the rest."""
    skipped = {SETTINGS, ".gitignore", ".npmignore", *tracked(project, targets)}
    kept = [each for each in targets if each.path not in skipped and not is_guide(each.path)]
    hidden = sorted({INDEX_PATH, LOCAL_SETTINGS, *(_real(project, each.path) for each in kept)})
    path = _exclude_file(project)
    if not path:
        return kept
    return [Target(path, _block(project, hidden), tracked=False, in_git_folder=True), *kept]


def unhiding(project: Project) -> list[Target]:
    """What it takes to turn a local install into a shared one."""
    if not is_on(project):
        return []
    merge = Without(_block(project))
    return [Target(_exclude_file(project), merge, tracked=False, in_git_folder=True)]


def tracked(project: Project, targets: list[Target]) -> list[str]:
    """The paths of those targets that git tracks, or that are links to what it tracks."""
    real = {target.path: _real(project, target.path) for target in targets}
    listed = git.ask(project.root, "ls-files", "-z", "--", *real.values()).split("\0")
    return [path for path in real if real[path] in listed]


def _real(project: Project, path: str) -> str:
    return project.relative(path) or path


def _exclude_file(project: Project) -> str:
    return git.ask(project.root, "rev-parse", "--git-path", "info/exclude")


def _block(project: Project, paths: list[str] | None = None) -> Block:
    # All worktrees, and all projects in one repository, share the file: each has its own block.
    prefix = git.ask(project.root, "rev-parse", "--show-prefix")
    name = " ".join(filter(None, ("knowledge-graph --local", project.worktree, prefix)))
    patterns = (re.sub(r"[\\*?\[]", r"\\\g<0>", f"/{prefix}{path}\n") for path in paths or [])
    return Block(f"# {name} begin", "".join(patterns), f"# {name} end")
