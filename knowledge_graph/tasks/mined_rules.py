"""The rules that git history supports, worded without a model, best first."""

import math
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from knowledge_graph.core import folder_kinds, tree
from knowledge_graph.entries.candidates import Candidate, Sighting
from knowledge_graph.entries.model import Entry, new_id
from knowledge_graph.mining import cochange, history, reverts
from knowledge_graph.mining.cochange import Level, Pair
from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.project import Project, module_of
from knowledge_graph.runtime.text import quoting

STRONG_SHARE = 0.8
WEAK_SHARE = 0.6

_PARTNERS = 2
_HUB = 10  # A partner that changes this many times more often goes with everything.
_CHECKABLE = 12
_TITLE_TOKENS = 30
_REASON_TOKENS = 50
_REVERT_WORTH = 0.75  # On the scale of `Pair.strength`: as much as 12 changes out of 12.
# These change with every release and dependency, whatever the commit's subject says.
_MANIFESTS = frozenset({"package.json", "Cargo.toml", "go.mod", "pom.xml", "composer.json"})
_GLUE = frozenset({"index", "mod", "__init__", "lib", "types", "helper", "helpers", "utils"})


@dataclass(frozen=True)
class Finding:
    candidate: Candidate
    worth: float
    doubt: str = ""  # the gate that it fails; none if the evidence is strong
    names: tuple[str, ...] = ()  # A rule that has all of these says it already.


def findings(project: Project, db: sqlite3.Connection) -> list[Finding]:
    """From commits alone, so that every clone finds the same. Needs `cochange.PART`."""
    files = _pairs(db, "file")
    # Where single files explain why a module has company, they say it better, or it is noise.
    explained = {module_of(pair.path) for pair in files if not _doubt(db, pair)}
    weakly = {(module_of(pair.path), module_of(pair.partner)) for pair in files}
    modules = [
        pair
        for pair in _pairs(db, "module")
        if pair.path not in explained
        and not (_is_nested(pair) or (_doubt(db, pair) and (pair.path, pair.partner) in weakly))
    ]
    found = [
        *map(_reverted, reverts.explained(project, db)),
        *_companions(db, files, "file"),
        *_companions(db, modules, "module"),
    ]
    excluded = tree.excluder(project)
    kept = [
        each
        for each in found
        if folder_kinds.deserves_node(each.candidate.entry.module)
        and all(os.path.exists(project.path(p)) and not excluded(p) for p in _paths(each))
    ]
    return sorted(kept, key=lambda each: (bool(each.doubt), -each.worth))


def needed_together(db: sqlite3.Connection) -> int:
    """4 up to about 180 commits, and at most 8: the longer a history, the more pairs by chance."""
    return min(8, max(4, round(math.log2(history.count(db) + 1)) - 3))


def is_telling(pair: Pair) -> bool:
    """Whether two files are of the kind that a rule could name, whatever their counts."""
    return _is_news(pair, "file") and folder_kinds.deserves_node(module_of(pair.path))


def _paths(finding: Finding) -> list[str]:
    return finding.candidate.context["paths"].split("\n")


def _pairs(db: sqlite3.Connection, level: Level) -> list[Pair]:
    steady = cochange.steady_pairs(db, level, with_bursts=False, both_ways=True)
    return [pair for pair in steady if pair.share >= WEAK_SHARE]


def _is_news(pair: Pair, level: Level) -> bool:
    """Nobody needs telling that code has tests, or that a file goes with its folder's index."""
    end = "/" * (level == "module")
    if filekinds.is_test(pair.path + end) or pair.partner_total > _HUB * pair.total:
        return False
    if level == "module":
        return not filekinds.is_test(pair.partner + end)
    names = [path.rpartition("/")[2] for path in (pair.path, pair.partner)]
    if not _MANIFESTS.isdisjoint(names):
        return False
    if filekinds.is_test(pair.partner):
        own, tested = (set(filekinds.words(name)[:-1]) for name in names)
        return not own & tested and filekinds.stem(pair.path) != filekinds.stem(pair.partner)
    are_beside = module_of(pair.path) == module_of(pair.partner)
    return not are_beside or _GLUE.isdisjoint(name.partition(".")[0] for name in names)


def _is_nested(pair: Pair) -> bool:
    outer, inner = sorted((pair.path, pair.partner), key=len)
    return inner.startswith(f"{outer}/")


def _doubt(db: sqlite3.Connection, pair: Pair) -> str:
    if pair.together < (needed := needed_together(db)):
        return f"together in {pair.together} commits, and {needed} are needed"
    if pair.share < STRONG_SHARE:
        return f"together in {pair.share:.0%} of its commits, and {STRONG_SHARE:.0%} is needed"
    inside = "SELECT count(*) FROM history_files WHERE module = ? AND present"
    if (files := db.execute(inside, (pair.partner,)).fetchone()[0]) > _CHECKABLE:
        return f"a folder of {files} files is too many to check"
    return ""


def _companions(db: sqlite3.Connection, pairs: list[Pair], level: Level) -> Iterator[Finding]:
    """One rule for each file or module. Neighbours that follow each other share theirs."""
    by_path = defaultdict(list)
    pairs = [pair for pair in pairs if _is_news(pair, level)]
    for pair in sorted(pairs, key=lambda pair: bool(_doubt(db, pair))):
        by_path[pair.path].append(pair)
    strong = {(pair.path, pair.partner) for pair in pairs if not _doubt(db, pair)}
    said: set[str] = set()
    for path, own in by_path.items():
        if path not in said:
            chosen = [p for p in own[:_PARTNERS] if p is own[0] or (path, p.partner) in strong]
            is_mutual = level == "file" and all(
                module_of(p.partner) == module_of(path) and (p.partner, path) in strong
                for p in chosen
            )
            said.update(p.partner for p in chosen if is_mutual)
            yield _companion(db, chosen, level, is_mutual)


def _companion(db: sqlite3.Connection, pairs: list[Pair], level: Level, is_mutual: bool) -> Finding:
    first = pairs[0]
    module = module_of(first.path) if level == "file" else first.path
    paths = [first.path, *sorted(pair.partner for pair in pairs)]
    paths = sorted(paths) if is_mutual else paths
    names = [path.rpartition("/")[2] for path in paths]
    subject, *partners = _spelled(paths, module, level)
    text = (
        f"When changing one of {', '.join([subject, *partners[:-1]])} and {partners[-1]}, "
        f"check the other{'s' * (len(partners) > 1)}"
        if is_mutual
        else f"When changing {subject}, check {' and '.join(partners)} too"
    )
    entry = Entry(
        new_id(module, f"changes with {paths[0]}"),
        text,
        module,
        section="when-changing",
        origin="history",
        evidence=tuple(first.commits[:1]),
    )
    seen = tuple(Sighting(time, commit=name) for name, time in cochange.shared(db, first, level))
    context = {"paths": "\n".join(paths), "support": f"{first.together} of {first.total} commits"}
    candidate = Candidate(entry, seen, context=context)
    return Finding(candidate, first.strength, _doubt(db, first), tuple(names))


def _spelled(paths: list[str], module: str, level: Level) -> list[str]:
    """The module's own files by name, unless a file at the root could be taken for one."""
    if level == "module":
        return [f"`{path}/`" for path in paths]
    prefix = f"{module}/" if all("/" in path for path in paths) else ""
    return [
        f"`{path.removeprefix(prefix) if module_of(path) == module else path}`" for path in paths
    ]


def _reverted(revert: reverts.Revert) -> Finding:
    module = module_of(revert.path)
    title = quoting.inline(revert.title, "commit text", _TITLE_TOKENS)
    reason = quoting.enclosed(revert.reason, _REASON_TOKENS)
    name = revert.path.rpartition("/")[2]
    entry = Entry(
        new_id(module, f"reverted {revert.title}"),
        f"Do not redo this reverted change to `{name}`, {title}, reason: {reason}",
        module,
        section="prohibition",
        origin="history",
        evidence=(revert.hash,),
    )
    context = {"paths": revert.path, "support": "reverted, and not brought back"}
    candidate = Candidate(entry, (Sighting(revert.time, commit=revert.hash),), context=context)
    return Finding(candidate, _REVERT_WORTH, names=(revert.title,))
