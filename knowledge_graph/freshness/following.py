"""Setting an anchor on code, and finding that code again."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from knowledge_graph.entries.model import Entry
from knowledge_graph.freshness import anchors, canonical
from knowledge_graph.freshness.anchors import OWN_MODULE, Anchor
from knowledge_graph.freshness.codebase import Codebase
from knowledge_graph.freshness.outline import WHOLE_FILE, last_name
from knowledge_graph.runtime import git

MAX_SEARCHED = 200

Fate = Literal["same", "moved", "changed", "gone", "unseen"]

_NO_CODE = canonical.short_hash("")
_TOUCHING = "SELECT hash FROM history WHERE path = ? ORDER BY commit_id DESC LIMIT 100"
_CHANGED_IN = "SELECT path FROM history WHERE hash = ? AND present ORDER BY status = 'M'"


@dataclass(frozen=True)
class Followed:
    anchor: Anchor
    fate: Fate
    now: Anchor | None = None  # where the code is, with the digest that it had


def placed(code: Codebase, anchor: Anchor) -> Anchor:
    """`anchor` with the digest that its code has now."""
    if anchor.is_folder:
        return anchor
    outline = code.outline(anchor.path)
    digest = outline[anchor.name].digest
    # Or else its twin would pass for it under a new name, once it was deleted.
    if anchor.name and sum(each.digest == digest for name, each in outline.items() if name) > 1:
        digest = _with_name(digest, anchor.name)
    return replace(anchor, digest=digest)


def of_rule(code: Codebase, rule: Entry) -> tuple[Followed, ...]:
    return tuple(follow(code, each, rule.module) for each in anchors.of_rule(rule))


def follow(code: Codebase, anchor: Anchor, module: str) -> Followed:
    """What became of the anchor of a rule that is now in `module`."""
    now = _folder(code, anchor, module) if anchor.is_folder else _code(code, anchor, module)
    if not now:
        return Followed(anchor, "unseen" if code.is_left_out(anchor.path) else "gone")
    if anchor.watched and anchor.digest and not anchor.is_folder and not _matches(code, now):
        return Followed(anchor, "changed", now)
    return Followed(anchor, "same" if now == anchor else "moved", now)


def _with_name(digest: str, name: str) -> str:
    return canonical.short_hash(f"{digest} {last_name(name)}")


def _matches(code: Codebase, anchor: Anchor) -> bool:
    found = code.outline(anchor.path).get(anchor.name)
    return bool(found and anchor.digest in (found.digest, _with_name(found.digest, anchor.name)))


def _code(code: Codebase, anchor: Anchor, module: str) -> Anchor | None:
    if anchor.name in code.outline(anchor.path):
        return anchor
    path = anchor.path if code.outline(anchor.path) else code.renamed(anchor.path)
    if anchor.name in code.outline(path):
        return replace(anchor, path=path)
    digests = {anchor.digest}
    if not anchor.watched and (last := code.committed_outline("HEAD", path).get(anchor.name)):
        digests.add(last.digest)
    for place, before in _places(code, anchor, path, module):
        is_alike = any(_matches(code, replace(place, digest=d)) for d in digests - {_NO_CODE})
        # A copy that was there all along is not where the code went.
        if is_alike and not (before and place.name in code.committed_outline(before, place.path)):
            return place
    return None


def _places(code: Codebase, anchor: Anchor, path: str, module: str) -> Iterator[tuple[Anchor, str]]:
    """Where the code may be now, likeliest first, each with a commit from before it went."""
    for name in filter(None, code.outline(path) if anchor.name else ()):
        yield replace(anchor, path=path, name=name), ""
    recent, anywhere = dict.fromkeys(code.uncommitted, "HEAD"), []
    if anchor.name not in code.committed_outline("HEAD", path):
        if commit := _departure(code, path, anchor.name):
            recent |= {row[0]: f"{commit}^" for row in code.db.execute(_CHANGED_IN, (commit,))}
        else:  # With no record of it, as in a shallow clone, it could have gone anywhere.
            anywhere = sorted(code.files, key=partial(_distance, path, module))
    ending = posixpath.splitext(path)[1]
    others = [p for p in (*recent, *anywhere) if p.endswith(ending) or _title(p) == _title(path)]
    if anchor.name:
        holders = set(code.holding([last_name(anchor.name)]))
        others = [each for each in others if each in holders]
    for other in list(dict.fromkeys(others))[:MAX_SEARCHED]:
        for name in code.outline(other) if anchor.name else [WHOLE_FILE]:
            if last_name(name) == last_name(anchor.name):
                yield replace(anchor, path=other, name=name), recent.get(other, "")


def _departure(code: Codebase, path: str, name: str) -> str:
    """The commit that took a definition out of a file, or that deleted the file."""
    commits = [row[0] for row in code.db.execute(_TOUCHING, (path,))]
    if name and commits:
        options = ("--no-walk=unsorted", "--first-parent", "-s", "--format=%H", *commits)
        search = (*git.OFFLINE, "log", f"-S{last_name(name)}", *options)
        commits = git.ask(code.project.root, *search, "--", f":(literal){path}").split()
    return next((c for c in commits[:5] if name in code.committed_outline(f"{c}^", path)), "")


def _distance(path: str, module: str, other: str) -> tuple[bool, bool, int]:
    shared = posixpath.commonprefix([path, other])
    return _title(other) != _title(path), not other.startswith(f"{module}/"), -len(shared)


def _title(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _folder(code: Codebase, anchor: Anchor, module: str) -> Anchor | None:
    folder = module if anchor.path == OWN_MODULE else anchor.path.rstrip("/")
    if code.has_code(folder):
        return anchor
    if anchor.path == OWN_MODULE:
        return None  # Its code may have moved, but the rule stayed where no host will load it.
    query = "SELECT old_path FROM changes WHERE old_path BETWEEN ?1 || '/' AND ?1 || '0'"
    olds = [*(row[0] for row in code.db.execute(query, (folder,))), *code.staged_renames]
    moves = Counter(
        new.removesuffix(rest)
        for old in olds
        if old.startswith(anchor.path)
        and (new := code.renamed(old)).endswith(rest := old.removeprefix(folder))
    )
    found = (new for new, _ in moves.most_common() if code.has_code(new))
    return next((replace(anchor, path=f"{new}/") for new in found), None)
