"""Links and paths that lead nowhere."""

import os
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from knowledge_graph.core import tree
from knowledge_graph.entries.markup import CODE_SPAN
from knowledge_graph.freshness.codebase import Codebase
from knowledge_graph.lint.page import Finding, Page
from knowledge_graph.runtime.project import lineage, module_of

_LINK = re.compile(
    r"(?<!\\)\]\(\s*(?:<([^<>\n]{1,500})>|((?:[^\s()]|\([^\s()]*\)){1,500}+))(?:\s+[\"'][^\n]*?)?\)"
)
_NOT_A_FILE = re.compile(r"^[a-zA-Z][\w+.-]*:|^//|^~|[{}$*<>…]|\.\.\.|^\w*$")
_PLAIN_PATH = re.compile(r"([\w.@-]*(?:/[\w.@-]+)+/?|[\w.@-]+/)(?::\d+|::?\w+)?")
_NODE = re.compile(r"(?!.*\b(?:foo|bar|path/to|your|example|xxx)\b).*/(?:CLAUDE|AGENTS)\.md")
SPEAKS_OF_THE_PAST = re.compile(
    r"\b(?:removed|deleted|formerly|previously|no longer|used to|renamed|moved from|replaced)\b",
    re.I,
)
_ONCE_THERE = """
SELECT old FROM (
    SELECT path AS old FROM history_files WHERE NOT present
    UNION ALL SELECT old_path FROM changes WHERE old_path NOT NULL
) WHERE old = ?1 OR old BETWEEN ?1 || '/' AND ?1 || '0'
"""


def dead_links(code: Codebase, page: Page) -> Iterator[Finding]:
    for line, found in page.matches(_LINK):
        written = unquote(re.split("[#?]", found[1] or found[2])[0])
        path = re.sub(r":\d+(?:-\d+)?$", "", written)
        if not _NOT_A_FILE.search(path) and _is_missing(code, _places(page, path)):
            yield Finding(page.path, line, "dead-link", f"the link to {written} leads nowhere")


def dead_paths(code: Codebase, page: Page, skipped: set[int]) -> Iterator[Finding]:
    """A path in backticks may be an example, so it must name a node or have existed once."""
    for line, span in page.matches(CODE_SPAN, in_spans=True):
        found = _PLAIN_PATH.fullmatch(span[2])
        if not found or line in skipped or found[1].startswith("/"):
            continue
        if page.is_skill and not posixpath.splitext(found[1])[1]:
            continue  # A skill names the folders that it will write to.
        places = _places(page, found[1])
        if _is_missing(code, places) and not _ends_a_path(code, found[1]):
            fate = _fate(code, places) or "does not exist" * bool(_NODE.fullmatch(found[1]))
            if fate and not SPEAKS_OF_THE_PAST.search(span.string):
                yield Finding(page.path, line, "dead-link", f"`{found[1]}` {fate}")


def _places(page: Page, written: str) -> list[str]:
    """People count from the file, from the root, and from folders between."""
    folders = lineage(module_of(page.path))
    return [posixpath.normpath(posixpath.join(each, written.lstrip("/"))) for each in folders]


def _is_missing(code: Codebase, places: list[str]) -> bool:
    """Not if it is outside the project, or may be made by a build or left out of this checkout."""
    project = code.project
    if project.relative(places[0]) is None:
        return False
    inside = [place for place in places if project.relative(place) is not None]
    if any(os.path.exists(project.path(place)) for place in inside):
        return False
    return not any(
        tree.is_ignored(project, f"{place}/") or code.is_left_out(place)
        for place in {inside[0], inside[-1]}
    )


def _ends_a_path(code: Codebase, written: str) -> bool:
    ending = f"/{written.removeprefix('./').rstrip('/')}/"
    return any(ending in f"/{path}/" for path in code.all_files)


def _fate(code: Codebase, places: list[str]) -> str:
    for place in places:
        if code.db.execute(_ONCE_THERE, (place,)).fetchone() or code.is_committed(place):
            now = code.renamed(place)
            return f"is now {now}" if now != place and now in code.all_files else "is gone"
    return ""
