"""Which folders a node belongs in, judged by their names."""

from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.project import ROOT_MODULE

# A stray Markdown file in these is served, packaged or copied, or breaks a build.
_SHIPPED = frozenset(
    {"res", "static", "public", "assets", "template", "templates", "content", "pages", "_posts"}
    | {"fixtures", "testdata", ".changeset", "issue_template", ".claude", ".knowledge"}
    | {"doc", "docs", "website"}
)
_SAMPLES = frozenset({"playground", "examples", "samples", "demo", "demos", "benches"})


def is_shipped(module: str) -> bool:
    folders = module.lower().split("/")
    is_template = any(folder.startswith(("template-", "{{")) for folder in folders)
    is_output = filekinds.is_generated(f"{module}/") or filekinds.is_vendored(f"{module}/")
    return is_template or is_output or not _SHIPPED.isdisjoint(folders)


def deserves_node(module: str) -> bool:
    folders = [] if module == ROOT_MODULE else module.lower().split("/")
    is_aside = any(folder.startswith(".") or folder in _SAMPLES for folder in folders)
    return not (is_aside or is_shipped(module))
