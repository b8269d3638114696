"""Rule files in `.claude/rules/`, which hosts load for the paths that their front matter names."""

import json
import posixpath
import re
from collections.abc import Sequence

from knowledge_graph.documents import frontmatter
from knowledge_graph.entries import nodes
from knowledge_graph.runtime.knowledge.rules import RULES_FOLDER, is_local
from knowledge_graph.runtime.project import ROOT_MODULE

_WHOLE_FOLDER = re.compile(r"(?:\./)?((?:[^*?\[{\\]|\\.)+)/(?:\*\*/\*|\*\*|\*)?")
_PATTERN_LINE = re.compile(r"""^[ \t]*(?:paths:|-)[ \t]*(\S.*?)[ \t]*$""", re.M)
_PATHS_KEY = re.compile(r"^paths:.*(?:\n[ \t-].*)*", re.M)


def modules_of(path: str, text: str) -> list[str]:
    """The modules that a node is about: its own, or those that a rule file names in whole."""
    # Not parsed as YAML: hosts accept a bare `**/*.ts`, which YAML takes for an alias.
    listed = _PATHS_KEY.search(frontmatter.split_as_hosts(text)[0])
    if not (listed and (path.startswith(f"{RULES_FOLDER}/") or is_local(path))):
        return [nodes.module_of_node(path)]
    patterns = [each for line in _PATTERN_LINE.findall(listed[0]) for each in _patterns(line)]
    folders = filter(None, map(_WHOLE_FOLDER.fullmatch, patterns))
    named = {re.sub(r"\\(.)", r"\1", folder[1]).lstrip("/") for folder in folders}
    return sorted(named | ({ROOT_MODULE} if "*" in patterns else set()))


def common_module(modules: Sequence[str]) -> str:
    """The nearest module that holds all of `modules`."""
    return posixpath.commonpath(modules or [ROOT_MODULE]) or ROOT_MODULE


def front_matter(modules: Sequence[str]) -> str:
    escaped = (re.sub(r"([*?\[\]{}\\])", r"\\\1", module) for module in modules)
    patterns = ("*" if module == ROOT_MODULE else f"{module}/**" for module in escaped)
    lines = "".join(f"  - {json.dumps(pattern, ensure_ascii=False)}\n" for pattern in patterns)
    return frontmatter.join(f"paths:\n{lines}", "")


def _patterns(written: str) -> list[str]:
    try:
        value = json.loads(written)
    except ValueError:
        return [each.strip(" '\"") for each in written.strip("[]").split(",")]
    return list(map(str, value)) if isinstance(value, list) else [str(value)]
