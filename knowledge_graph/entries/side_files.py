"""What git and npm must be told about a node, in files that every clone gets."""

import json
import re

from knowledge_graph.core.files import TextFile
from knowledge_graph.runtime.knowledge.rules import RULES_FOLDER

NPM_IGNORE = f"{RULES_FOLDER}/.npmignore"

_ATTRIBUTES = ".gitattributes"
_UNION = " merge=union"
# Two branches may each add a line here too.
_OPENING = (
    "# knowledge-graph: when two branches each add a rule to a node, keep both.",
    f"/{_ATTRIBUTES}{_UNION}",
)


def attributes_file(node: str) -> str:
    is_apart = node.startswith(f"{RULES_FOLDER}/")
    return f"{RULES_FOLDER}/{_ATTRIBUTES}" if is_apart else _ATTRIBUTES


def with_union(text: str, node: str) -> str:
    """The text of `attributes_file`, saying that git merges the node by keeping both sides."""
    newline, present = TextFile(text).newline, text.splitlines()
    missing = [line for line in (*_OPENING, _line(node)) if line not in present]
    gap = newline if missing and text and not text.endswith("\n") else ""
    return text + gap + "".join(line + newline for line in missing)


def without_union(text: str, node: str) -> str:
    lines = [line for line in text.splitlines(keepends=True) if line.rstrip() != _line(node)]
    others = [line for line in lines if line.rstrip() not in _OPENING]
    return "".join(lines if any(_UNION in line for line in others) else others)


def _line(node: str) -> str:
    pattern = "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", node.removeprefix(f"{RULES_FOLDER}/"))
    needs_quotes = re.search(r'[\s"]', pattern)
    return (json.dumps(pattern, ensure_ascii=False) if needs_quotes else pattern) + _UNION
