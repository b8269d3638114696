"""The project's own files: tracked, or untracked and not ignored."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator

from knowledge_graph.core import config, memo
from knowledge_graph.core.files import read_text
from knowledge_graph.runtime import git
from knowledge_graph.runtime.knowledge import node_files
from knowledge_graph.runtime.project import DATA_FOLDER, Project, lineage

# Never the project's own work, whether or not anyone remembered to ignore them.
_FOREIGN = frozenset(
    {".git", ".hg", ".svn", ".venv", ".tox", "node_modules", "site-packages", "__pycache__"}
    | {DATA_FOLDER}
)
# At any depth, as a folder of a monorepo may have an install of its own.
_OURS = re.compile(r"(?:^|/)(?:\.claude/worktrees|\.(?:claude|agents)/skills/knowledge-graph)/")
_SUBMODULE_MODE = "160000"


@memo.once
def files(project: Project) -> list[str]:
    """Every file on disk, sorted, less those that `excluder` names."""
    excluded = excluder(project)
    found = _from_git(project)
    if found is None:
        found = set(_from_disk(project, excluded))
    return sorted(path for path in found if not excluded(path))


def with_extension(project: Project, extension: str) -> list[str]:
    """Those of `files` whose name ends so, in any letter case."""
    known = _known(project, untracked(project))
    return _on_disk(project, [path for path in known if path.lower().endswith(extension)])


def named(project: Project, names: Collection[str], under: Collection[str] = ()) -> list[str]:
    """The files with one of `names` in any letter case, and all files in folders named `under`.

    One that is ignored by name still counts, as hosts load it; one in an ignored folder does not.
    """
    known = _known(project, _others(project, tuple(names)))
    found = _with_names(known, names)
    joined = "/" + "\0/".join(known)
    for folder in (f"/{each}/" for each in under):
        if folder in joined:  # Most projects have none, and this is far quicker than the loop.
            inside = (path for path in known if folder in f"/{path}")
            found += [path for path in inside if not _is_folder(project.path(path))]
    return _on_disk(project, found)


def among(project: Project, paths: Collection[str]) -> list[str]:
    """Those of `paths` that `files` has."""
    known = set(paths).intersection(_known(project, untracked(project))) if paths else ()
    return [path for path in _on_disk(project, known) if not _is_folder(project.path(path))]


def untracked(project: Project) -> list[str] | None:
    """The files that git neither tracks nor ignores. None where it cannot say."""
    # The search for nodes walks every folder already, and seldom finds one that is untracked.
    found = _others(project, node_files.NAMES)
    return _others(project, ()) if _with_names(found or [], node_files.NAMES) else found


def excluder(project: Project) -> Callable[[str], bool]:
    """A test for paths that are not the project's own, or that the `exclude` setting names.

    End a folder's path with `/`.
    """
    chosen = _matcher(config.load(project)["exclude"])
    return lambda path: not _FOREIGN.isdisjoint(path.split("/")) or _is_ours(path) or chosen(path)


def is_ignored(project: Project, path: str) -> bool:
    return bool(git.ask(project.root, "check-ignore", "--", f"./{path}"))


def is_left_out(project: Project, path: str) -> bool:
    """Whether git tracks the file, and a sparse checkout omits it."""
    return git.ask(project.root, "ls-files", "-t", "--", f":(literal){path}").startswith("S ")


def is_foreign(project: Project, folder: str) -> bool:
    """Whether git ignores `folder`, or it lies in a submodule, nested clone or worktree."""
    nested = any(os.path.exists(project.path(f"{each}/.git")) for each in lineage(folder)[:-1])
    # Files may be tracked in an ignored folder, but a new one there would not be.
    ignored = git.ask(project.root, "check-ignore", "--no-index", "--", f"./{folder}")
    return nested or (bool(ignored) and not is_ignored(project, ""))


def portable(project: Project, text: str) -> str:
    """`text` as it could be committed: without this machine's paths."""
    places = [(project.root, ""), (project.main_root, ""), (os.path.expanduser("~"), "~/")]
    for folder, short in places:
        # Tools on Windows print either separator.
        if folder := folder.rstrip(os.sep):
            text = text.replace(folder + os.sep, short)
            text = text.replace(folder.replace(os.sep, "/") + "/", short)
    return text


def _is_ours(path: str) -> bool:
    return (path.startswith(".") or "/." in path) and bool(_OURS.search(path))


def _matcher(patterns: list[str]) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: False
    from pathspec import GitIgnoreSpec  # Slow to import, and most projects exclude nothing.

    return GitIgnoreSpec.from_lines(p.removeprefix("./") for p in patterns).match_file


def _is_folder(path: str) -> bool:
    """Git lists a submodule as if it were a file."""
    return os.path.isdir(path) and not os.path.islink(path)


def _with_names(paths: list[str], names: Collection[str]) -> list[str]:
    lowered = tuple(name.lower() for name in names)
    likely = [path for path in paths if path.lower().endswith(lowered)]
    return [path for path in likely if path.rpartition("/")[2].lower() in lowered]


def _on_disk(project: Project, paths: Iterable[str]) -> list[str]:
    # To say which of a few files are deleted, git would look at every one.
    excluded = excluder(project)
    kept = (path for path in set(paths) if not excluded(path))
    return sorted(path for path in kept if os.path.lexists(f"{project.root}/{path}"))


def _known(project: Project, others: list[str] | None) -> list[str]:
    """Some may be deleted or excluded. Matching patterns takes git longer than listing all."""
    tracked = None if others is None else _ls_files(project, "--cached")
    return files(project) if others is None or tracked is None else tracked + others


def _others(project: Project, never_ignored: tuple[str, ...]) -> list[str] | None:
    options = (f"--exclude=!{name}" for name in never_ignored)
    found = _ls_files(project, "--others", "--exclude-standard", *options)
    # A nested repository or worktree is listed as its folder.
    return found and [path for path in found if not path.endswith("/")]


@memo.once
def _ls_files(project: Project, *options: str) -> list[str] | None:
    """None where git cannot say: no repository, or one that ignores the whole project."""
    if not project.git_root or (project.git_root != project.root and is_ignored(project, "")):
        return None
    try:
        return git.run(project.root, "ls-files", "-z", *options).split("\0")[:-1]
    except git.GitError:
        return None


def _from_git(project: Project) -> set[str] | None:
    records = _ls_files(project, "-t", "--stage", "--cached", "--deleted")
    others = untracked(project)
    if records is None or others is None:
        return None
    present = set(others)
    absent: set[str] = set()
    for record in records:
        tag, rest = record[0], record[2:]
        if not rest.startswith(_SUBMODULE_MODE):
            # R is deleted, and S is outside a sparse checkout.
            (absent if tag in "RS" else present).add(rest.partition("\t")[2])
    return present - absent | {path for path in absent if os.path.isfile(project.path(path))}


def _from_disk(project: Project, excluded: Callable[[str], bool]) -> Iterator[str]:
    ignored = _matcher(read_text(project.path(".gitignore"), ".gitignore").readable.splitlines())
    for folder, children, names in os.walk(project.root):
        prefix = os.path.join(folder, "")[len(project.root) + 1 :].replace(os.sep, "/")
        if prefix and (".git" in children or ".git" in names or "pyvenv.cfg" in names):
            children.clear()
            continue
        children[:] = [
            child
            for child in children
            if not (excluded(f"{prefix}{child}/") or ignored(f"{prefix}{child}/"))
        ]
        yield from (prefix + name for name in names if not ignored(prefix + name))
