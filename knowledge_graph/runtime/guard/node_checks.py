"""Our rules in a node that the index has not read yet. No Markdown parser is fast enough."""

import os

from knowledge_graph.runtime.knowledge import comments
from knowledge_graph.runtime.project import ROOT_MODULE, module_of

# An id, the words, the file, the modules, the other keys of the comment, and the commits cited.
Row = tuple[str, str, str, list[str], dict[str, str], str]

_UNCITED = ("stated", "observed", "agent")
_HASH_LETTERS = frozenset("0123456789abcdef, ")


def parse(text: str, path: str) -> list[Row]:
    found = []
    modules = _modules(text, path)
    bullets: list[str] = []
    is_code = False
    for line in map(str.strip, text.splitlines()):
        mark, _, words = line.partition(" ")
        if line.startswith(("```", "~~~")):
            is_code = not is_code
        elif is_code or not line:
            continue
        elif line.startswith(("<!--", "#")):
            meta = comments.fields(line)
            if bullets and meta.get("id") and "superseded" not in meta:
                said, evidence = _rule_among(bullets)
                scope = meta["modules"].split("\n") if "modules" in meta else modules
                found.append((meta.pop("id"), said, path, scope, meta, evidence))
            bullets = []
        elif mark in ("-", "*", "+") or mark.rstrip(".)").isdigit():
            bullets.append(words)
        elif bullets:
            bullets[-1] += f" {line}"
    return found


def _rule_among(bullets: list[str]) -> tuple[str, str]:
    """The words and the commits of the last bullet that cites something, else of the last."""
    for bullet in reversed(bullets):
        said, _, cited = bullet.rpartition(" (")
        if said and cited.endswith(")"):
            if cited[:-1] in _UNCITED:
                return said, ""
            if len(cited) > 7 and _HASH_LETTERS.issuperset(cited[:-1]):
                return said, cited[:-1].replace(",", "")
    return bullets[-1], ""


def _modules(text: str, path: str) -> list[str]:
    if not (path.startswith(".claude/") or os.path.isabs(path)):
        return [module_of(path)]
    front = text[3:].partition("\n---")[0] if text.startswith("---") else ""
    if "paths:" not in front:
        return [ROOT_MODULE]
    from knowledge_graph.runtime import globs

    listed = front.partition("paths:")[2].replace("\\\\", "\\").replace(",", "\n").splitlines()
    patterns = [each.strip().removeprefix("- ").strip("[]'\" ") for each in listed]
    return [globs.base(each) for each in patterns if each == "*" or each.endswith(("/**", "/**/*"))]
