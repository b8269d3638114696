"""Which folders a node belongs in, judged by their names."""

from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.knowledge import node_files
from knowledge_graph.runtime.project import ROOT_MODULE, module_of

# What these hold is served or copied as it is, and is seldom code.
_CONTENT = frozenset(
    {"res", "static", "public", "assets", "template", "templates", "content", "pages", "_posts"}
    | {"fixtures", "testdata", "issue_template", "doc", "docs", "website"}
)
# These may hold code, but a program reads or packs whatever else lies there too.
_READ_WHOLE = frozenset(
    {"blog", "posts", "wiki", "www", "wwwroot", "webapp", "man", "priv", "locales"}
    | {"migrations", "migrate", "drizzle", "seeds", "seeders"}
)
_READ_WHOLE_ENDINGS = ("resources", ".d", ".xcassets", ".docc", ".bundle", ".lproj", ".playground")
_SAMPLES = frozenset({"playground", "examples", "samples", "demo", "demos", "benches"})
_MANUALS = frozenset({"doc", "docs", "documentation", "website", "content", "pages", "wiki"})


def is_shipped(module: str) -> bool:
    """Whether a stray Markdown file there is served, packaged or copied, or breaks a build."""
    folders = _folders(module)
    is_read = any(each in _READ_WHOLE or each.endswith(_READ_WHOLE_ENDINGS) for each in folders)
    return is_read or _holds_no_code(module)


def deserves_node(module: str) -> bool:
    return _SAMPLES.isdisjoint(_folders(module)) and not _holds_no_code(module)


def is_page(path: str) -> bool:
    """Whether a file that has a guide's name in another letter case is a page of a manual."""
    if path.rpartition("/")[2] in node_files.NAMES or node_files.rule_folder(path):
        return False
    return not _MANUALS.isdisjoint(_folders(module_of(path)))


def _holds_no_code(module: str) -> bool:
    folders = _folders(module)
    # A hidden folder is some tool's, which may load each Markdown file in it.
    is_aside = any(folder.startswith((".", "template-", "{{")) for folder in folders)
    is_output = filekinds.is_generated(f"{module}/") or filekinds.is_vendored(f"{module}/")
    return is_aside or is_output or not _CONTENT.isdisjoint(folders)


def _folders(module: str) -> list[str]:
    return [] if module == ROOT_MODULE else module.lower().split("/")
