"""Commits, paragraphs and comments as hits, and each in full."""

import re
import time

from knowledge_graph.documents.excerpts import EXCERPT_TOKENS, excerpt
from knowledge_graph.mining import gitlog, patches
from knowledge_graph.runtime import filekinds, git
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.search.retrieval import Hit
from knowledge_graph.runtime.text import quoting, tokens
from knowledge_graph.search import memory_source, patch_source, repository_text, text_source
from knowledge_graph.search.answers import HitReport, Reading

MAX_FILES = 20

_SOURCE = "commit text"
_SHORT = 12
_TITLE_TOKENS = 35
_FILES_READ = 200
_LINES_AFTER = 30
_HASH = re.compile(r"[0-9a-fA-F]{7,64}")
_PLACE = re.compile(r"(.+):([0-9]{1,9})")


def described(hit: Hit, is_answer: bool) -> HitReport:
    report: HitReport = {
        "id": hit.key,
        "kind": hit.kind,
        "path": hit.path,
        "line": hit.line,
        "excerpt": "",
        "score": round(hit.score, 3),
        "confidence": "high" if is_answer else "low",
    }
    if hit.kind != patch_source.KIND:
        text, skipped = excerpt(hit.text, hit.words.terms)
        return report | {"line": hit.line + skipped, "excerpt": text, "title": hit.title}
    title, _, body = quoting.inert(hit.text).partition("\n")
    title = tokens.shorten(title, _TITLE_TOKENS)
    said = " — ".join(filter(None, [title, excerpt(body, hit.words.terms)[0]]))
    changed = sorted(hit.data.get("changed", ()), key=_is_aside)
    return report | {
        "id": hit.key[:_SHORT],
        "path": hit.key[:_SHORT],
        "line": 1,
        "excerpt": quoting.inline(said, _SOURCE, EXCERPT_TOKENS + 2 * _TITLE_TOKENS),
        "commit": hit.key,
        "date": _date(hit.time),
        "files": changed[:MAX_FILES],
        "file_count": len(changed),
    }


def place(hit: HitReport) -> str:
    """How a hit of any kind is cited."""
    if "commit" in hit:
        return f"commit {hit['id']} of {hit['date']}"
    return f"{hit['path']}:{hit['line']}"


def files_line(hit: HitReport, shown: int = 8) -> str:
    """Empty for what is no commit."""
    names = [" ".join(quoting.inert(path).split()) for path in hit.get("files", [])[:shown]]
    more = hit.get("file_count", 0) - len(names)
    return f"Files: {', '.join(names)}{f' and {more:,} more' * bool(more)}" if names else ""


def read(project: Project, name: str) -> Reading | None:
    """The commit with this hash, or the text at a `path:line`."""
    if _HASH.fullmatch(name):
        return _commit(project, name)
    found = _PLACE.fullmatch(name)
    path, line = (found[1], int(found[2])) if found else (name, 0)
    if path.startswith(f"{memory_source.KIND}/") and (
        text := memory_source.texts(project).get(path)
    ):
        text = text_source.masked(text)
        return {"id": name, "kind": memory_source.KIND, "path": path, "line": 1, "text": text}
    return _passage(project, path, line) if found else None


def _commit(project: Project, name: str) -> Reading | None:
    asked = ("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
    if not (full := git.ask(project.root, *asked)):
        return None
    (patch,) = patches.messages(project.root, [full])
    changes = [change for commit in gitlog.read(project.root, [full]) for change in commit.changes]
    listed = [f"{change.status} {change.path}" for change in changes[:_FILES_READ]]
    if len(changes) > len(listed):
        listed.append(f"and {len(changes) - len(listed):,} more")
    parts = [patch.subject, patch.body.strip(), "\n".join(listed)]
    quoted = quoting.block("\n\n".join(filter(None, parts)), _SOURCE)
    short = full[:_SHORT]
    text = f"Committed on {_date(patch.time)}. `git show {short}` has the diff.\n{quoted}"
    return {"id": short, "kind": "commit", "path": short, "line": 1, "text": text, "commit": full}


def _passage(project: Project, path: str, line: int) -> Reading | None:
    """With the lines that follow: the rest of a section, or the code that a comment is about."""
    if not (kind := repository_text.kind_of(path)):
        return None
    text = text_source.masked(text_source.text_of(project, path))
    for piece in repository_text.pieces(path, text, kind):
        if piece.line <= line <= piece.end:
            shown = "\n".join(text.split("\n")[piece.line - 1 : piece.end + _LINES_AFTER])
            name = f"{path}:{piece.line}"
            return {"id": name, "kind": kind, "path": path, "line": piece.line, "text": shown}
    return None


def _is_aside(path: str) -> bool:
    return filekinds.is_test(path) or filekinds.is_noise(path)


def _date(seconds: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(seconds))
