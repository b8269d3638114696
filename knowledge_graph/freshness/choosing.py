"""Which code a rule is about: what it names, or else what its evidence changed, or its module."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import nodes
from knowledge_graph.entries.model import Entry
from knowledge_graph.freshness import following, outline
from knowledge_graph.freshness.anchors import OWN_MODULE, Anchor
from knowledge_graph.freshness.codebase import Codebase
from knowledge_graph.runtime import filekinds, git
from knowledge_graph.runtime.guard import hunks
from knowledge_graph.runtime.project import ROOT_MODULE, lineage

MAX_ANCHORS = 6
MAX_FILES_READ = 40

_NAMESAKES = 2  # A name with more definitions than this says nothing about which is meant.
_DEFINING = "def class function fn func struct enum trait interface type const"
_PATH = re.compile(r"[\w.@+~\[\]$-]*[./][\w.@+~\[\]$/-]*[\w/]")
_QUOTED = re.compile(r"`([^`]+)`")
_QUOTED_NAME = re.compile(r"[@.]?([\w$]+(?:(?:\.|::|#)[\w$]+)*)!?(?:\(.*\))?")
_BARE_NAME = re.compile(r"(?a)(?<![\w/.])(?=[\w.]*(?:_|[a-z][A-Z]|\w\(\)))\w+(?:\.\w+)*(?![\w/])")
_TYPED = re.compile(r"(.+?)(?::(\d+)|#(.+))?")


def for_rule(
    code: Codebase, rule: Entry, modules: Sequence[str], hints: Sequence[str] = ()
) -> list[Anchor]:
    """The narrowest code that the rule can be tied to. `hints` count as files that it names."""
    paths = list(dict.fromkeys([*filter(code.outline, hints), *_named_paths(code, rule)]))
    files = [path for path in paths if not path.endswith("/")]
    # That its code changes is what a "when changing" rule expects.
    watched = rule.section != "when-changing"
    found = list(_named_definitions(code, rule, files)) if rule.origin != "history" else []
    if not found and watched:
        found = _changed_by_evidence(code, rule, files or modules)
    covered = {each.path for each in found}
    chosen = [replace(each, watched=watched) for each in found]
    chosen += [
        Anchor(path, watched=watched and not found and _is_source(path))
        for path in paths
        if path not in covered
    ]
    chosen = chosen or _of_modules(code, rule, modules)
    return [following.placed(code, each) for each in chosen[:MAX_ANCHORS]]


def typed(code: Codebase, written: str) -> Anchor:
    """From `PATH`, `PATH:LINE` or `PATH#NAME`. Raises UserError if there is no such code."""
    path, line, name = split(written) if not code.outline(written) else (written, 0, "")
    path = nodes.resolve(code.project, path)
    if not (line or name) and code.has_code(path):
        return Anchor(f"{path}/")
    found = code.outline(path)
    if not found:
        raise UserError(f"There is no code at {path} to anchor to. Nothing was saved.")
    names = [name] if name in found else [each for each in found if each.endswith(f".{name}")]
    if len(names) != 1:
        choice = f"has several: {', '.join(names)}" if names else f"does not define {name}"
        raise UserError(f"{path} {choice}. Nothing was saved: try {path}:LINE.")
    return following.placed(code, Anchor(path, outline.name_at(found, line) if line else names[0]))


def split(written: str) -> tuple[str, int, str]:
    """The path, line and name in an anchor as someone typed it."""
    found = _TYPED.fullmatch(written)
    if not found:
        raise UserError("An anchor is PATH, PATH:LINE or PATH#NAME. Nothing was saved.")
    return found[1], int((found[2] or "0")[:9]), (found[3] or "").replace("::", ".")


def _is_source(path: str) -> bool:
    return not filekinds.is_noise(path)


def _named_paths(code: Codebase, rule: Entry) -> Iterator[str]:
    for written in (*_QUOTED.findall(rule.text), *_PATH.findall(rule.text)):
        name = written.removeprefix("./").rstrip("/")
        if not name or not ("." in name or "/" in written):
            continue
        places = [nodes.inside(module, name) for module in lineage(rule.module)]
        exact = next((p for p in places if os.path.exists(code.project.path(p))), "")
        if exact in code.files:
            yield exact
        elif exact and code.has_code(exact):
            yield f"{exact}/"
        elif not exact:
            ending = [path for path in code.files if path.endswith(f"/{name}")]
            inside = [path for path in ending if rule.module in lineage(path)] or ending
            yield from inside if len(inside) == 1 else ()


def _named_definitions(code: Codebase, rule: Entry, files: list[str]) -> Iterator[Anchor]:
    quoted = filter(None, map(_QUOTED_NAME.fullmatch, _QUOTED.findall(rule.text)))
    names = [re.sub("::|#", ".", each[1]) for each in quoted]
    for name in dict.fromkeys([*names, *_BARE_NAME.findall(_QUOTED.sub(" ", rule.text))]):
        if not any(f"/{path}".endswith(f"/{name}") for path in files):
            found = _defined(code, name, files) or _defined(code, name, _holders(code, rule, name))
            yield from found if len(found) <= _NAMESAKES else ()


def _holders(code: Codebase, rule: Entry, name: str) -> list[str]:
    word = outline.last_name(name)
    holding = code.holding([word], rule.module)
    if len(holding) > MAX_FILES_READ:
        holding = code.holding((f"{each} {word}" for each in _DEFINING.split()), rule.module)
    found = filter(_is_source, holding)
    is_about_tests = filekinds.is_test(f"{rule.module}/")
    return [path for path in found if is_about_tests or not filekinds.is_test(path)]


def _defined(code: Codebase, name: str, paths: list[str]) -> list[Anchor]:
    """`name` may start with its class or its file, as in `tokens.verify`."""
    return [
        Anchor(path, each)
        for path in paths[:MAX_FILES_READ]
        for each in code.outline(path)
        if each and f".{os.path.splitext(path)[0].replace('/', '.')}.{each}".endswith(f".{name}")
    ]


def _changed_by_evidence(code: Codebase, rule: Entry, scope: Sequence[str]) -> list[Anchor]:
    """None for a commit so wide that it points nowhere."""
    changed = [each for commit in rule.evidence for each in _changed(code, commit, scope)]
    changed = [each for each in changed if not filekinds.is_test(each.path)] or changed
    # What a fix changes outside any definition is mostly its imports.
    found = list(dict.fromkeys([each for each in changed if each.name] or changed))
    if len(found) > MAX_ANCHORS:
        found = list(dict.fromkeys(Anchor(each.path) for each in found))
    return found if len(found) <= MAX_ANCHORS else []


def _changed(code: Codebase, commit: str, scope: Sequence[str]) -> Iterator[Anchor]:
    show = hunks.git_arguments("show", "--format=", "--first-parent", "-m", commit, "--")
    by_file = hunks.from_diff(git.ask(code.project.root, *show).split("\n"))
    moved = ((own, code.renamed(own[0].path)) for own in by_file)
    inside = [(own, now) for own, now in moved if not set(scope).isdisjoint(lineage(now))]
    for own, now in inside if len(inside) <= MAX_FILES_READ else ():
        if _is_source(now) and now in code.files:
            then = code.committed_outline(commit, own[0].path)
            lines = (h.line + at for h in own for at in range(max(1, len(h.added))))
            names = dict.fromkeys(outline.name_at(then, line) for line in lines)
            # The blank line before a new method belongs to its class.
            narrowest = (n for n in names if not any(m.startswith(f"{n}.") for m in names))
            yield from (Anchor(now, name) for name in narrowest if name in code.outline(now))


def _of_modules(code: Codebase, rule: Entry, modules: Sequence[str]) -> list[Anchor]:
    return [
        Anchor(OWN_MODULE if module == rule.module else f"{module}/")
        for module in modules
        if module != ROOT_MODULE and code.has_code(module)
    ]
