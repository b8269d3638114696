"""`@path` imports, which Claude Code follows at once, from the folder of the file that has them."""

import os
import posixpath
import re
from collections.abc import Iterator

from knowledge_graph.core import tree
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import nodes
from knowledge_graph.lint.page import Finding, Page
from knowledge_graph.runtime.project import Project, module_of
from knowledge_graph.runtime.text import tokens

MAX_IMPORTED_TOKENS = 5000

_HOPS = 4
_IMPORT = re.compile(r"(?<!\S)@([\w.](?:[\w./@+-]|\\ )*)")
# `@scope/package`, `@someone` and `@pytest.fixture` were never meant to load anything.
_MEANT_AS_FILE = re.compile(
    r"\.\.?/.*|.*\.(?:mdx?|txt|rst|json|ya?ml|toml|py|[jt]sx?|rs|go|sh|sql|prisma)", re.I
)


def findings(project: Project, page: Page) -> Iterator[Finding]:
    seen, total = {page.path}, 0
    for line, written, target in _imports(project, page):
        if not os.path.isfile(project.path(target)):
            if _MEANT_AS_FILE.fullmatch(written) and not tree.is_ignored(project, target):
                yield Finding(page.path, line, "dead-import", _dead(project, page, written))
        elif not _is_twin(page.path, target):
            pulled = list(_pulled(project, target, seen, _HOPS))
            before, total = total, total + sum(pulled)
            if before <= MAX_IMPORTED_TOKENS < total or sum(pulled) > MAX_IMPORTED_TOKENS:
                yield Finding(page.path, line, "heavy-import", _heavy(written, pulled, total))


def _imports(project: Project, page: Page) -> Iterator[tuple[int, str, str]]:
    """Those that stay inside the project, each with its line, as written, and as resolved."""
    for line, found in page.matches(_IMPORT):
        written = found[1].rstrip(".")
        target = project.relative(written.replace("\\ ", " "), project.path(module_of(page.path)))
        if written and target:
            yield line, written, target


def _is_twin(path: str, target: str) -> bool:
    """A CLAUDE.md that imports the AGENTS.md beside it only passes a node on."""
    is_beside = nodes.module_of_node(path) == module_of(target)
    return is_beside and posixpath.basename(target).upper() == "AGENTS.MD"


def _pulled(project: Project, path: str, seen: set[str], hops: int) -> Iterator[int]:
    """The tokens of each file that importing `path` loads."""
    if path in seen or not hops or not os.path.isfile(project.path(path)):
        return
    seen.add(path)
    try:
        page = Page(path, nodes.load(project, path).readable)
    except UserError:
        yield os.path.getsize(project.path(path)) // 4
        return
    yield tokens.estimate(page.text)
    if path.lower().endswith(".md"):
        for _, _, target in _imports(project, page):
            yield from _pulled(project, target, seen, hops - 1)


def _dead(project: Project, page: Page, written: str) -> str:
    if not ((meant := project.relative(written)) and os.path.isfile(project.path(meant))):
        return f"@{written} loads nothing: there is no such file"
    right = posixpath.relpath(meant, module_of(page.path))
    return (
        f"@{written} loads nothing, as imports count from this file's folder: "
        f"write @{right}, or `{written}` to link without loading"
    )


def _heavy(written: str, pulled: list[int], total: int) -> str:
    files = f" from {len(pulled)} files" * (len(pulled) > 1)
    in_all = f", {total:,} with the imports above" * (total > sum(pulled))
    return (
        f"@{written} loads about {sum(pulled):,} tokens{files} every time{in_all}: "
        f"write `{written}` to link without loading"
    )
