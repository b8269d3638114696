"""Which file a new rule goes into, such that hosts load it and nothing is hidden or harmed."""

import os
import re
from collections.abc import Sequence

from knowledge_graph.core import config, tree
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import generated, hazards, nodes, scopes
from knowledge_graph.entries.model import new_id
from knowledge_graph.runtime.knowledge.rules import RULES_FOLDER
from knowledge_graph.runtime.project import ROOT_MODULE, Project

# These say nothing without the folder above them.
_GENERIC = frozenset(
    {"src", "source", "lib", "app", "main", "core", "common", "shared", "internal", "pkg"}
    | {"util", "utils", "test", "tests", "__tests__", "node", "server", "client", "types"}
)
_MARKUP = re.compile(r"[@*#<[]|\b_|_\b")  # An underscore inside a word is plain text.
_WRITABLE_NAMES = ("CLAUDE.md", "AGENTS.md")
_SETTINGS = ("auto", "module", "rules")
# With `--` for `/`, no two such modules get one name.
_PLAIN = re.compile(r"(?=.{,100}$)\w+(?:[-/]\w+)*", re.ASCII)
_TAKEN = frozenset(
    {"project-wide", "knowledge-index", "claude", "agents", "skill", "gemini", "qwen"}
)


def file_for(project: Project, rule_id: str, modules: Sequence[str]) -> tuple[str, str]:
    """The file for a rule about `modules`, and the lines that open it if it is new."""
    module, *others = modules
    if others:
        return nodes.resolve(project, f"{RULES_FOLDER}/{rule_id}.md"), scopes.front_matter(modules)
    forced = setting(project)
    apart = apart_file(project, module)
    if forced == "rules":
        return apart
    if existing := nodes.in_module(project, module, _WRITABLE_NAMES):
        if nodes.is_page(project, existing[0]):  # Where case is ignored, it takes a node's name.
            return apart
        path = nodes.followed(project, existing[0], nodes.load(project, existing[0]).readable)
        return (path, title(module)) if forced == "module" or _lasts(project, path) else apart
    for name in _WRITABLE_NAMES:
        refuse_omitted(project, nodes.inside(module, name))
    path = nodes.inside(module, _new_name(project, module))
    if forced == "module":
        return path, title(module)
    is_apart = os.path.exists(project.path(apart[0])) or hazards.of_module(project, module)
    return apart if is_apart or not _lasts(project, path) else (path, title(module))


def apart_file(project: Project, module: str) -> tuple[str, str]:
    """Like `file_for`, for a module's node under `.claude/rules/`."""
    name = "project-wide" if module == ROOT_MODULE else module.replace("/", "--")
    path = f"{RULES_FOLDER}/{name}.md"
    is_plain = module == ROOT_MODULE or (_PLAIN.fullmatch(module) and name.lower() not in _TAKEN)
    if not (is_plain and _is_free_for(project, path, module)):
        path = f"{RULES_FOLDER}/{new_id(module, '')}.md"
    front = "" if module == ROOT_MODULE else f"{scopes.front_matter([module])}\n"
    return nodes.resolve(project, path), front + title(module)


def setting(project: Project) -> str:
    chosen = config.load(project)["placement"].lower()
    if chosen not in _SETTINGS:
        raise UserError(
            f"The setting placement must be auto, module or rules, not {chosen[:60]!r}."
        )
    return chosen


def refuse_omitted(project: Project, path: str) -> None:
    """A new file would take the place of the committed one."""
    if not os.path.lexists(project.path(path)) and tree.is_left_out(project, path):
        raise UserError(
            f"{path} is committed, but this sparse checkout leaves it out. Nothing was changed: "
            "add it with `git sparse-checkout add`, and try again."
        )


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


def _lasts(project: Project, path: str) -> bool:
    return not generated.is_guide(project, path, nodes.load(project, path).readable)


def _is_free_for(project: Project, path: str, module: str) -> bool:
    """The user may have a file of that name, about something else."""
    if not os.path.lexists(project.path(path)):
        return True
    text = nodes.load(project, path).readable
    return scopes.of_node(path, text) == ([module], []) and _lasts(project, path)
