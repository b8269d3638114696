"""The files that a node names with `@path`."""

import os
import re

from knowledge_graph.documents import blocks
from knowledge_graph.entries.markup import CODE_SPAN
from knowledge_graph.runtime.project import Project, module_of

_REFERENCE = re.compile(r"(?<![\w/@])@([^\s()<>,;，；、（）]+\.md)(?!\w)", re.I)


def targets(project: Project, node: str, text: str) -> dict[str, str | None]:
    """Each Markdown file named in `text`, as written, with its path, or None for a dead link."""
    if "@" not in text:
        return {}
    prose = (block.text for block in blocks.split(text) if block.kind not in ("code", "html"))
    written = (name for each in prose for name in _REFERENCE.findall(CODE_SPAN.sub("", each)))
    return {name: _resolve(project, node, name) for name in written}


def _resolve(project: Project, node: str, written: str) -> str | None:
    """Claude Code counts from the node's folder; hilyfux/knowledge-graph wrote from the root."""
    for folder in (project.path(module_of(node)), project.root):
        path = project.relative(written, folder)
        if path and path != node and os.path.isfile(project.path(path)):
            return path
    return None
