"""What a node is about: its own folder, or the paths that a rule file's front matter names."""

import json
import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from knowledge_graph.documents import frontmatter
from knowledge_graph.runtime import globs
from knowledge_graph.runtime.knowledge import node_files
from knowledge_graph.runtime.knowledge.rules import is_local
from knowledge_graph.runtime.project import ROOT_MODULE

_EVERYTHING = ("*", "**", "**/*")
_WHOLE_FOLDER = re.compile(r"(?:\./)?((?:[^*?\[{\\]|\\.)+)/(?:\*\*/\*|\*\*|\*)?")
_GLOBS_KEY = r"^(?:{}):(.*(?:\n(?:[ \t-].*|].*)?)*)"
_KEYS = {".cursor/rules": "globs|paths", ".github/instructions": "applyTo"}
_ALWAYS = re.compile(r"^alwaysApply:\s*true", re.M)
_ITEM = re.compile(r"""[ \t]*(?:-[ \t]+)?(?:#.*|("(?:[^"\\]|\\.)*")|'([^']*)'|(\S.*?)(?: #.*)?$)""")
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'""")
_BETWEEN_COMMAS = re.compile(r"(?:\\.|\{(?:[^{}]|\{[^{}]*\})*\}|[^,])+")
_PLAIN_YAML = re.compile(r"[A-Za-z_][\w./*-]*")


class Scope(NamedTuple):
    modules: list[str]  # those that it is about in whole
    globs: list[str]  # for any other files, counted from the node's own module; `!` leaves out


def of_node(path: str, text: str) -> Scope:
    owner = ROOT_MODULE if is_local(path) else node_files.owner(path)
    folder = "" if is_local(path) else node_files.rule_folder(path)
    if not (folder or is_local(path)):
        return Scope([owner], [])
    front = frontmatter.split_as_hosts(text)[0]
    # Not parsed as YAML: hosts accept a bare `**/*.ts`, which YAML takes for an alias.
    listed = re.search(_GLOBS_KEY.format(_KEYS.get(folder, "paths")), front, re.M)
    patterns = _patterns(listed[1]) if listed else []
    if _ALWAYS.search(front):
        return Scope([owner], [])
    if not patterns:
        # With no globs, Cursor and Copilot load a file only when it is asked for.
        return Scope([] if folder in _KEYS else [owner], [])
    if any(pattern.startswith("!") for pattern in patterns):
        return Scope([], patterns)
    return _sorted_out(owner, patterns)


def modules_of(path: str, text: str) -> list[str]:
    """The modules that a node is about: its own, or those that a rule file names in whole."""
    return of_node(path, text).modules


def home(path: str, text: str) -> str:
    """The one module that a node is listed under."""
    scope = of_node(path, text)
    if len(scope.modules) == 1 and not scope.globs:
        return scope.modules[0]
    return ROOT_MODULE if is_local(path) else node_files.owner(path)


def reach(path: str, patterns: Sequence[str]) -> str:
    """The nearest folder, or the one file, that holds all that a node's globs match."""
    bases = [globs.base(pattern) for pattern in patterns if not pattern.startswith("!")]
    return common_module([posixpath.normpath(f"{node_files.owner(path)}/{b}") for b in bases])


def common_module(modules: Sequence[str]) -> str:
    """The nearest module that holds all of `modules`."""
    return posixpath.commonpath(modules or [ROOT_MODULE]) or ROOT_MODULE


def front_matter(modules: Sequence[str]) -> str:
    lines = "".join(f"  - {_scalar(_glob_for(module))}\n" for module in modules)
    return frontmatter.join(f"paths:\n{lines}", "")


def _glob_for(module: str) -> str:
    if module == ROOT_MODULE:
        return "*"
    escaped = re.sub(r"([*?\[\]{}\\,]|^[!#])", r"\\\1", module)
    # Claude Code drops a final `/**`, and would then match `lib` at any depth.
    return f"{escaped}/**" if "/" in module else f"{escaped}/**/*"


def _scalar(glob: str) -> str:
    """Bare where YAML allows, as formatters differ over quotes."""
    return glob if _PLAIN_YAML.fullmatch(glob) else json.dumps(glob, ensure_ascii=False)


def _sorted_out(owner: str, patterns: list[str]) -> Scope:
    modules, partial = set(), []
    for pattern in (each for written in patterns for each in globs.alternatives(written)):
        if pattern in _EVERYTHING:
            modules.add(owner)
        elif folder := _WHOLE_FOLDER.fullmatch(pattern):
            named = re.sub(r"\\(.)", r"\1", folder[1]).lstrip("/")
            modules.add(posixpath.normpath(f"{owner}/{named}"))
        else:
            partial.append(pattern)
    return Scope(sorted(modules), partial)


def _patterns(written: str) -> list[str]:
    """From a list in either of YAML's styles, or from one text with commas."""
    written = written.strip()
    if written.startswith("[") and written.endswith("]"):
        written = "\n".join(_QUOTED.findall(written)) or written[1:-1]
    values: list[str] = []
    for line in written.split("\n"):
        quoted = _QUOTED.findall(line.partition(" #")[0])
        values += map(_value, quoted if len(quoted) > 1 else [line])
    found = (each.strip() for value in values for each in _BETWEEN_COMMAS.findall(value))
    return [each for each in found if each]


def _value(line: str) -> str:
    item = _ITEM.match(line)
    if not item or not item[1]:
        return (item[2] or item[3] or "") if item else ""
    try:
        return str(json.loads(item[1]))
    except ValueError:
        return item[1][1:-1]
