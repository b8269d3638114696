"""Functions, classes and files that a node names in backticks, and the project no longer has."""

import re
from collections.abc import Iterator
from functools import cached_property

from knowledge_graph.core.files import printable
from knowledge_graph.entries.markup import CODE_SPAN
from knowledge_graph.freshness import outline
from knowledge_graph.freshness.codebase import Codebase
from knowledge_graph.lint.links import SPEAKS_OF_THE_PAST
from knowledge_graph.lint.page import Finding, Page
from knowledge_graph.mining.import_syntax import language_of
from knowledge_graph.runtime import filekinds, git
from knowledge_graph.runtime.guard import hunks, patterns

_RECENT_COMMITS = 200
_MOST_NAMES = 300
_MOST_HOLDERS = 10
_WORD = re.compile(r"[^\W\d]\w{3,}")
_SYMBOL = re.compile(r"(?:\w+(?:\.|::|#))*([^\W\d]\w{3,})(\(.*\))?")
_COMPOUND = re.compile(r"_|[a-z][A-Z]")
_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")


class GoneNames:
    """A name may be a library's or an example, so the project must once have defined it."""

    def __init__(self, code: Codebase) -> None:
        self.code = code

    def findings(self, page: Page, skipped: set[int]) -> Iterator[Finding]:
        lines: dict[str, list[int]] = {}
        for line, span in page.matches(CODE_SPAN, in_spans=True):
            if line in skipped or SPEAKS_OF_THE_PAST.search(span.string):
                continue
            if span[2] in self._gone_files:
                yield Finding(page.path, line, "dead-link", f"`{span[2]}` is gone")
            elif name := _symbol(span[2]):
                lines.setdefault(name, []).append(line)
        names = list(lines)[:_MOST_NAMES]
        for name in sorted(set(names) - self._in_use(names)):
            if path := self._once_defined_in(page, name, lines[name][0]):
                message = f"`{name}` is gone: {path} used to define it"
                yield from (Finding(page.path, line, "dead-link", message) for line in lines[name])

    @cached_property
    def _gone_files(self) -> set[str]:
        """The names of source files that were deleted or renamed, and that no file has now."""
        query = (
            "SELECT path FROM history_files WHERE NOT present"
            " UNION SELECT old_path FROM changes WHERE old_path NOT NULL"
        )
        present = "SELECT path FROM history_files WHERE present"
        now = [*self.code.all_files, *(row[0] for row in self.code.db.execute(present))]
        old = (row[0] for row in self.code.db.execute(query) if language_of(row[0]))
        names = {_name_of(path) for path in old if not filekinds.is_noise(path)}
        return names - set(map(_name_of, now))

    @cached_property
    def _removed_lately(self) -> dict[str, str]:
        """For each word, the commit before the latest that took out a line with it."""
        latest = self._ask("rev-list", "--first-parent", f"-{_RECENT_COMMITS}", "HEAD").split()
        options = ("-p", "-U0", "-m", "--first-parent", "--no-walk", "--diff-filter=MDR")
        log = hunks.git_arguments("log", *options, "--format=%x00%H", *latest, "--")
        found: dict[str, str] = {}
        for record in self._ask(*log).split("\0")[1:] if latest else ():
            commit = record.partition("\n")[0]
            for word in _WORD.findall("\n".join(re.findall(r"\n-(.{,200})", record))):
                found.setdefault(word, f"{commit}^")
        return found

    def _in_use(self, names: list[str]) -> set[str]:
        """Those that any file but a document has, in the working tree or left out of it."""
        found = set()
        search = ("grep", "-owzFI", *(f"-e{name}" for name in names))
        is_sparse = names and self._ask("config", "--bool", "core.sparseCheckout") == "true"
        for where in ("--untracked", "HEAD")[: bool(names) + bool(is_sparse)]:
            for record in self._ask(*search, where).split("\n"):
                path, _, name = record.partition("\0")
                if not (path.endswith(_PROSE) or patterns.is_knowledge(path)):
                    found.add(name)
        return found

    def _once_defined_in(self, page: Page, name: str, line: int) -> str:
        """When the line was written, or until lately."""
        blamed = self._ask("blame", "-sl", f"-L{line},{line}", "--", page.path).lstrip("^")[:39]
        commits = [blamed] if blamed.strip("0") else ["HEAD"]
        for commit in filter(None, [*commits, self._removed_lately.get(name)]):
            listed = self._ask("grep", "-lzwFI", f"-e{name}", commit, "--").split("\0")[:-1]
            paths = (each.removeprefix(f"{commit}:") for each in listed)
            for path in list(filter(_is_source, paths))[:_MOST_HOLDERS]:
                if name in map(outline.last_name, self.code.committed_outline(commit, path)):
                    return path
        return ""

    def _ask(self, *command: str) -> str:
        return printable(git.ask(self.code.project.root, *command))


def _symbol(written: str) -> str:
    """A plain word in backticks is as likely a command, a value or a package."""
    found = _SYMBOL.fullmatch(written)
    if not found:
        return ""
    return found[1] if found[2] or found[1].istitle() or _COMPOUND.search(found[1]) else ""


def _is_source(path: str) -> bool:
    return not (filekinds.is_noise(path) or path.endswith(_PROSE))


def _name_of(path: str) -> str:
    return path.rpartition("/")[2]
