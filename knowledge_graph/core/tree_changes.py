"""Which of the project's files changed since some moment, as git tells it."""

import json
import os
import zlib

from knowledge_graph.core import config, memo, tree
from knowledge_graph.runtime import git, localfiles
from knowledge_graph.runtime.project import Project


@memo.once
def head(project: Project) -> str:
    return git.head(project.root)


@memo.once
def uncommitted(project: Project) -> list[str] | None:
    """The files that are edited, new or deleted. None where git cannot say."""
    if not head(project) or (new := tree.untracked(project)) is None:
        return None
    # Git's threads wait for each other here, and double the CPU that it takes.
    command = ("-c", "core.preloadIndex=false", "status", "--porcelain", "-z", "--no-renames")
    try:
        output = git.run(project.root, *command, "-uno", "--ignore-submodules=all", ".")
    except git.GitError:
        return None
    # Git names files from its own root, which may be above the project's.
    start = 3 + len(project.root) - len(project.git_root or "")
    edited = [record[start:] for record in output.split("\0")[:-1]]
    excluded = tree.excluder(project)
    return sorted(path for path in {*edited, *new} if not excluded(path))


def committed(project: Project, commit: str) -> dict[str, str] | None:
    """Git's letter for each file that differs between `commit` and HEAD, if it can compare them."""
    if not commit or not head(project):
        return None
    return {} if commit == head(project) else _difference(project, commit)


@memo.once
def moment(project: Project) -> str:
    """The working tree as it is now, to give to `since` later. Empty where git cannot say."""
    paths = uncommitted(project)
    if paths is None:
        return ""
    stamps = {path: localfiles.stamp(project.path(path)) for path in paths}
    return json.dumps([head(project), selection(project), stamps])


def since(project: Project, earlier: str) -> set[str] | None:
    """The files that may have changed, come or gone since a `moment`. None if any may have."""
    if not (earlier.startswith("[") and moment(project)):
        return None
    commit, selected, stamps = json.loads(earlier)
    _, selected_now, stamps_now = json.loads(moment(project))
    changed = committed(project, commit) if selected == selected_now else None
    if changed is None:
        return None
    return {*changed, *(path for path, _ in stamps.items() ^ stamps_now.items())}


def selection(project: Project) -> str:
    """A value for what adds and removes files without git calling it a change."""
    excluded, own = ascii(config.load(project)["exclude"]), project.git_folder()
    patterns = own and localfiles.read(os.path.join(own, "info", "sparse-checkout"))
    if not patterns:
        return excluded
    modes = git.ask(project.root, "config", "--get-regexp", r"^core\.sparsecheckout")
    return f"{excluded} {zlib.crc32(patterns)} {modes}"


@memo.once
def _difference(project: Project, commit: str) -> dict[str, str] | None:
    options = ("-r", "-z", "--name-status", "--no-renames", "--relative", "--end-of-options")
    try:
        fields = git.run(project.root, "diff-tree", *options, commit, head(project), "--")
    except git.GitError:
        return None
    listed = fields.split("\0")[:-1]
    return dict(zip(listed[1::2], listed[::2], strict=True))
