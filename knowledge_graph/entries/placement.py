"""Which file a new rule goes into, such that hosts load it and nothing else is hidden."""

import os
import re
from collections.abc import Sequence

from knowledge_graph.core import tree
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.folder_kinds import is_shipped
from knowledge_graph.entries import nodes, scopes
from knowledge_graph.runtime.knowledge.rules import RULES_FOLDER
from knowledge_graph.runtime.project import ROOT_MODULE, Project

# These say nothing without the folder above them.
_GENERIC = frozenset(
    {"src", "source", "lib", "app", "main", "core", "common", "shared", "internal", "pkg"}
    | {"util", "utils", "test", "tests", "__tests__", "node", "server", "client", "types"}
)
_MARKUP = re.compile(r"[@*#<[]|\b_|_\b")  # An underscore inside a word is plain text.
_WRITABLE_NAMES = ("CLAUDE.md", "AGENTS.md")


def file_for(project: Project, rule_id: str, modules: Sequence[str]) -> tuple[str, str]:
    """The file for a rule about `modules`, and the lines that open it if it is new."""
    module, *others = modules
    if not others:
        if existing := nodes.in_module(project, module, _WRITABLE_NAMES):
            text = nodes.load(project, existing[0]).readable
            return nodes.followed(project, existing[0], text), title(module)
        if not is_shipped(module):
            return nodes.inside(module, _new_name(project, module)), title(module)
    path = f"{RULES_FOLDER}/{rule_id}.md"
    return nodes.resolve(project, path), scopes.front_matter(modules)


def title(module: str) -> str:
    """Not the project's folder, whose name differs from clone to clone."""
    folders = module.split("/")
    start = max((at for at, each in enumerate(folders) if each not in _GENERIC), default=0)
    name = "Project rules" if module == ROOT_MODULE else "/".join(folders[start:])
    return f"# `{name}`" if _MARKUP.search(name) else f"# {name}"


def check(project: Project, module: str) -> None:
    """Raise UserError unless `module` is a folder of the project's own."""
    if nodes.resolve(project, module) != module or not os.path.isdir(project.path(module)):
        raise UserError(f"{module} is not a folder of this project. Nothing was changed.")
    if module == ROOT_MODULE:
        return
    if tree.excluder(project)(f"{module}/") or tree.is_foreign(project, module):
        raise UserError(
            f"{module} is ignored, excluded or part of another repository, so no rule is kept "
            "for it. Nothing was changed."
        )


def _new_name(project: Project, module: str) -> str:
    # Some teams commit AGENTS.md, and have git ignore the CLAUDE.md that each member links to it.
    ignored = [n for n in _WRITABLE_NAMES if tree.is_ignored(project, nodes.inside(module, n))]
    if ignored == ["CLAUDE.md"]:
        return "AGENTS.md"
    # A CLAUDE.md at the root would switch off every AGENTS.md below it.
    if module != ROOT_MODULE or os.path.exists(project.path("CLAUDE.local.md")):
        return "CLAUDE.md"
    return "AGENTS.md" if tree.named(project, ["AGENTS.md"]) else "CLAUDE.md"
