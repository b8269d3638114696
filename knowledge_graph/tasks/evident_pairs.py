"""Which files are tied in a way that one search shows, so that no rule need say it."""

import re
from functools import cached_property

from knowledge_graph.freshness import outline
from knowledge_graph.mining.import_syntax import imports_in, language_of
from knowledge_graph.mining.import_targets import Resolver
from knowledge_graph.runtime import filekinds, git, localfiles
from knowledge_graph.runtime.project import Project, module_of

_READ_CHARS = 200_000
_HEADER_CHARS = 600
_SHARED_NAMES = 4
_UNTYPED_LINE = 2000  # Nobody types a longer one: it is minified or encoded.
_GENERATED = re.compile(r"(?i)do not edit|@generated|auto-?generated|generated (?:by|from)")
_NAME = re.compile(r"[^\W\d]\w{3,}")
_COMPOUND = re.compile(r"[a-z][A-Z]|[a-z]_[a-z]")
# For the languages that have no outline, and for C's macros.
_DECLARED = re.compile(
    r"(?m)^(?:[a-z]+ ){0,3}(?:class|struct|interface|trait|protocol|enum|defmodule|#define) +(\w+)"
)
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*(?://|/?\*|# ).*")


class Source:
    """A file of the working tree, read once."""

    def __init__(self, project: Project, path: str) -> None:
        self.path = path
        self.name = path.rpartition("/")[2]
        self.language = language_of(path) or self.name.rpartition(".")[2]
        real = project.relative(path)
        self.text = localfiles.read_text(project.path(real))[:_READ_CHARS] if real else ""

    @cached_property
    def imports(self) -> list[str]:
        return imports_in(self.path, self.text)

    @cached_property
    def used(self) -> set[str]:
        return set(_NAME.findall(_COMMENT_LINE.sub("", self.text)))

    @cached_property
    def defined(self) -> set[str]:
        """At the top level, and as methods."""
        return {*outline.of_text(self.text, self.path), *_DECLARED.findall(self.text)}


class Ties:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._sources: dict[str, Source] = {}

    def are_evident(self, path: str, other: str) -> bool:
        """Whether either imports, names or is named after the other, or uses what it defines."""
        first, second = self._source(path), self._source(other)
        if _are_namesakes(first, second) or _names(first, second) or _names(second, first):
            return True
        return _uses(first, second) or _uses(second, first) or _are_parallel(first, second)

    def is_generated(self, path: str) -> bool:
        """By what it says at its top, by its look, or by the project's `.gitattributes`."""
        text = self._source(path).text
        if _GENERATED.search(text[:_HEADER_CHARS]):
            return True
        if not filekinds.is_prose(path) and max(map(len, text.split("\n"))) > _UNTYPED_LINE:
            return True
        said = git.ask(self._project.root, "check-attr", "linguist-generated", "--", path)
        return said.strip().endswith((": set", ": true"))

    def have_one_script(self, path: str, other: str) -> bool:
        """Whether some program names both, as the one that writes two data files does."""
        names = (f"-e{self._source(each).name}" for each in (path, other))
        found = git.ask(self._project.root, "grep", "-FIlz", "--all-match", *names, "--")
        return any(_is_program(each) for each in found.split("\0") if each)

    def _source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = Source(self._project, path)
        return self._sources[path]


def _is_program(path: str) -> bool:
    is_script = path.endswith(".sh") or "." not in path.rpartition("/")[2]
    return (is_script or bool(language_of(path))) and not filekinds.is_test(path)


def _are_namesakes(first: Source, second: Source) -> bool:
    """A header, a style sheet or a story. One name in two folders may well be a copy to keep up."""
    if first.name == second.name or filekinds.stem(first.path) != filekinds.stem(second.path):
        return False
    ours, theirs = module_of(first.path), module_of(second.path)
    are_near = ours in (theirs, module_of(theirs)) or theirs == module_of(ours)
    return are_near or first.language == second.language


def _are_parallel(first: Source, second: Source) -> bool:
    """Neighbours that implement one interface: a search for the method in hand finds both."""
    if module_of(first.path) != module_of(second.path) or first.language != second.language:
        return False
    ours, theirs = (set(map(outline.last_name, each.defined)) for each in (first, second))
    return len(ours & theirs) >= _SHARED_NAMES


def _names(source: Source, other: Source) -> bool:
    written = other.path if source.name == other.name else other.name
    if re.search(rf"(?<![\w-]){re.escape(written)}(?![\w-])", source.text):
        return True
    return bool(Resolver([source.path, other.path], {}).targets(source.path, source.imports))


def _uses(source: Source, other: Source) -> bool:
    """Within a package, or through one that exports it again, no import names the file."""
    if source.language != other.language:
        return False
    own = {outline.last_name(name) for name in source.defined}
    # A method called `open` may be anyone's.
    methods = filter(_COMPOUND.search, map(outline.last_name, other.defined))
    return bool((other.defined.union(methods) - own) & source.used)
