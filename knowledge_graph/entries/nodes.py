"""Finding nodes and reading them, never from outside the project."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from knowledge_graph.core import files, folder_kinds, tree
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import markup, scopes
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.knowledge import node_files
from knowledge_graph.runtime.knowledge.rules import (
    GUIDE_BEGIN,
    GUIDE_END,
    INDEX_PATH,
    NODE_NAMES,
    RULES_FOLDER,
    is_local,
    is_local_file,
)
from knowledge_graph.runtime.project import ROOT_MODULE, Project, lineage, module_of

_ROOT_ALTERNATIVE = ".claude/CLAUDE.md"
_ENDINGS = (".md", ".mdc", ".cursorrules")
_FRAME = re.compile(r"$|#|<!-- kg |---$|paths:$|  - \S+\*\"?$")


@dataclass(frozen=True)
class Node:
    path: str
    module: str
    text: str


def paths(project: Project) -> list[str]:
    """Every node: the guides of folders, and the rule files of each host."""
    found = {*tree.named(project, NODE_NAMES, node_files.RULE_FOLDERS), *_lying_apart(project)}
    named = (path for path in found if path.lower().endswith(_ENDINGS) and path != INDEX_PATH)
    return sorted(path for path in named if not is_page(project, path))


def is_page(project: Project, path: str) -> bool:
    """Whether it is no node, as `docs/agents.md` is none unless rules of ours were put there."""
    return folder_kinds.is_page(path) and b"<!-- kg id=" not in localfiles.read(project.path(path))


def module_of_node(path: str) -> str:
    return ROOT_MODULE if is_local(path) else node_files.owner(path)


def resolve(project: Project, path: str) -> str:
    """`path` with links followed. Raises UserError if it leads out of the project."""
    real = project.relative(path)
    if real is None:
        raise UserError(f"{path} leads outside the project, so it was left alone.")
    if ".git" in real.split("/"):
        raise UserError(f"{path} leads into git's own folder, so it was left alone.")
    return real


def load(project: Project, path: str) -> files.TextFile:
    real = path if is_local_file(project, path) else project.path(resolve(project, path))
    if os.path.lexists(project.path(path)) and not os.path.isfile(real):
        raise UserError(f"{path} is not a file, or is a link to nothing.")
    return files.read_text(real, path)


def misencoded(project: Project, paths: Sequence[str]) -> list[str]:
    """A sentence for each of these nodes that agents would get garbled."""
    problems = []
    for path in paths:
        with suppress(UserError):  # One that cannot be read at all is reported elsewhere.
            problems.append(files.encoding_problem(load(project, path)))
    return list(filter(None, problems))


def nearest(project: Project, path: str, names: tuple[str, ...] = NODE_NAMES) -> Node | None:
    """The node of a file or folder, or else the nearest above it. A pointer is followed."""
    inside = resolve(project, path)
    if node_files.rule_folder(inside) and os.path.isfile(project.path(inside)):
        text = load(project, inside).readable
        return Node(inside, scopes.home(inside, text), text)
    excluded = tree.excluder(project)
    apart = _apart_by_module(project) if "CLAUDE.md" in names else {}
    for module in lineage(inside):
        here = [] if excluded(f"{module}/") else in_module(project, module, names)
        here += apart.get(module, [])
        # A node that was asked for by name goes before the others in its folder.
        for found in sorted(here, key=lambda each: each != inside):
            if not is_page(project, found) and (node := _read(project, found, module)):
                return node
    return None


def in_module(project: Project, module: str, names: tuple[str, ...] = NODE_NAMES) -> list[str]:
    """The module's node files in the order of `names`, spelled as they are on disk."""
    try:
        present = sorted(os.listdir(project.path(module)))
    except OSError:
        return []
    found = [inside(module, n) for name in names for n in present if n.lower() == name.lower()]
    if module == ROOT_MODULE and "CLAUDE.md" in names:
        found += [_ROOT_ALTERNATIVE] * os.path.lexists(project.path(_ROOT_ALTERNATIVE))
    return found


def inside(module: str, name: str) -> str:
    return name if module == ROOT_MODULE else f"{module}/{name}"


def followed(project: Project, path: str, text: str) -> str:
    """The file that holds a node's text: itself, or the one it links or only points to."""
    real = resolve(project, path)
    module, name = module_of(path), path.rpartition("/")[2].upper()
    named = (each for each in ("AGENTS.md", "CLAUDE.md") if each.lower() in text.lower())
    other = next((each for each in named if each.upper() != name), None)
    if real != path or not other:
        return real
    from knowledge_graph.documents import blocks
    from knowledge_graph.entries import parser  # markdown-it loads slowly.

    beside = [found for found in in_module(project, module, (other,)) if module_of(found) == module]
    if beside and parser.pointer_in(blocks.split(text), other):
        return resolve(project, beside[0])
    return path


def is_blank(text: str) -> bool:
    """Whether a file holds only the block from `kg install`, or the frame of rules that left."""
    before, _, rest = text.partition(GUIDE_BEGIN)
    left = before + rest.rpartition(GUIDE_END)[2]
    if markup.VACANCY in left and f"{markup.SUPERSEDED}=" not in left:
        return all(_FRAME.match(line) for line in left.split("\n"))
    return not left.strip()


def _lying_apart(project: Project) -> list[str]:
    """The files in `.claude/rules/`, which Claude Code loads even where git ignores them."""
    folder, excluded = Path(project.path(RULES_FOLDER)), tree.excluder(project)
    if project.relative(RULES_FOLDER) != RULES_FOLDER:
        return []
    found = (file.relative_to(project.root).as_posix() for file in folder.rglob("*.md"))
    return sorted(path for path in found if path != INDEX_PATH and not excluded(path))


def _apart_by_module(project: Project) -> dict[str, list[str]]:
    """A module's own node comes before files that it shares with other modules."""
    about = {}
    for path in _lying_apart(project):
        with suppress(UserError):  # The index reports it.
            about[path] = scopes.modules_of(path, load(project, path).readable)
    found: dict[str, list[str]] = {}
    for path in sorted(about, key=lambda each: len(about[each])):
        for module in about[path]:
            found.setdefault(module, []).append(path)
    return found


def _read(project: Project, path: str, module: str) -> Node | None:
    holder = followed(project, path, load(project, path).readable)
    text = load(project, holder).readable
    return None if is_blank(text) else Node(holder, module, text)
