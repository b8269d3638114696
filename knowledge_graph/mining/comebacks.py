"""Whether the code that a revert took out is in the project again, perhaps reworded or moved."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from knowledge_graph.core.files import printable
from knowledge_graph.runtime import filekinds, git
from knowledge_graph.runtime.guard import hunks
from knowledge_graph.runtime.project import Project

_TELLING_LINE = 12  # A shorter line, such as a closing brace, is found in any file.
_MOST_LINES = 60
_MOST_FILES = 20
_ALIKE = 0.7
_NOT_CODE = (".md", ".mdx", ".rst", ".txt", ".adoc")
_TOKEN = re.compile(r"\w+|\S")
_NAME = re.compile(r"[^\W\d]\w{3,}")
_COMMENT = ("//", "# ", "/*", "* ")


class Patch:
    """The lines of code that a commit removed and added, without those that it only moved."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.sizes: dict[str, int] = {}  # changed lines, by file
        removed: set[str] = set()
        added: set[str] = set()
        for file in hunks.from_diff(lines):
            if is_code(file[0].path):
                self.sizes[file[0].path] = hunks.size(file)
                removed.update(_telling(line for hunk in file for line in hunk.removed))
                added.update(_telling(line for hunk in file for line in hunk.added))
        self.removed = sorted(removed - added)
        self.added = sorted(added - removed)

    @property
    def paths(self) -> list[str]:
        """The most changed first."""
        return sorted(self.sizes, key=lambda path: -self.sizes[path])[:_MOST_FILES]


def is_code(path: str) -> bool:
    is_aside = filekinds.is_noise(path) or filekinds.is_test(path) or path.endswith(_NOT_CODE)
    return not (is_aside or path.startswith((".", "/")))


def between(project: Project, old: str, new: str, paths: Iterable[str] = ()) -> Patch:
    options = ("--no-renames", old, new, "--", *_literal(paths))
    return Patch(_ask(project, *hunks.git_arguments("diff", *options)).split("\n"))


def is_partial(project: Project, change: str, undone: Patch) -> bool:
    """Whether a revert left most of the change in place, so that its title forbids too much."""
    done = between(project, f"{change}^", change)
    lines = [*done.added, *done.removed]
    return bool(lines) and not _is_most({*undone.removed, *undone.added}.intersection(lines), lines)


def commits_redoing(project: Project, revert: str, undone: Patch) -> set[str]:
    """The later commits to the same files that each do most of what `revert` took back."""
    if not undone.paths:
        return set()
    options = ("-p", "--no-renames", "--format=%x00%H", f"{revert}..HEAD", "--")
    log = _ask(project, *hunks.git_arguments("log", *options, *_literal(undone.paths)))
    found = set()
    for record in log.split("\0")[1:]:
        name, *lines = record.split("\n")
        if _redoes(Patch(lines), undone):
            found.add(name)
    return found


def may_be_back(project: Project, revert: str, undone: Patch, paths: list[str]) -> bool:
    """Errs toward yes: it may have come a piece at a time, or in another file.

    `paths` are today's names for the files of `undone`.
    """
    since = between(project, revert, "HEAD", {*paths, *undone.paths})
    # Where what the revert put back is gone again, nobody is holding to it.
    if _redoes(since, undone) or _is_most(
        set(since.removed).intersection(undone.added), undone.added
    ):
        return True
    lines = _sample(undone.removed)
    # A name that the change coined, and that the revert took out of the project.
    names = _sample(sorted(_names(undone.removed) - _names(undone.added)))
    for phrases, options in ((lines, ()), (names, ("-w",))):
        gone = set(phrases) - _found(project, revert, phrases, *options)
        if _is_most(_found(project, "HEAD", sorted(gone), *options), gone):
            return True
    return False


def _redoes(later: Patch, undone: Patch) -> bool:
    if not undone.removed:  # The change only deleted code.
        return _is_most(set(later.removed).intersection(undone.added), undone.added)
    new = [_TOKEN.findall(line) for line in later.added[:2000]]
    restored = [_TOKEN.findall(line) for line in undone.added[:2000]]
    lines = _sample(undone.removed)
    back = set()
    for line in lines:
        # A one-word change is much like the line that it replaced, and so is any edit of that.
        likeness = _likeness(line, new)
        if likeness and likeness > _likeness(line, restored):
            back.add(line)
    return _is_most(back, lines)


def _likeness(line: str, others: list[list[str]]) -> float:
    """How like `line` the nearest is, from 0 to 1; 0 for anything under `_ALIKE`."""
    tokens = _TOKEN.findall(line)
    names = _names([line])
    matcher = SequenceMatcher(b=tokens, autojunk=False)
    best = 0.0
    for other in others:
        if other == tokens or not names.isdisjoint(other):
            matcher.set_seq1(other)
            if matcher.quick_ratio() >= _ALIKE:
                best = max(best, matcher.ratio())
    return best if best >= _ALIKE else 0


def _found(project: Project, commit: str, phrases: list[str], *options: str) -> set[str]:
    """Those of `phrases` that a commit's code has, in any file."""
    if not phrases:
        return set()
    search = ("grep", "-FIoz", *options, *(f"-e{each}" for each in phrases), commit, "--")
    found = set()
    for line in _ask(project, *git.OFFLINE, *search).split("\n"):
        place, _, phrase = line.partition("\0")
        if phrase and is_code(place.partition(":")[2]):
            found.add(phrase)
    return found


def _is_most(part: set[str], whole: Iterable[str]) -> bool:
    return bool(part) and 2 * len(part) >= len(list(whole))


def _sample(lines: list[str]) -> list[str]:
    return lines[:: len(lines) // _MOST_LINES + 1]


def _names(lines: list[str]) -> set[str]:
    return set(_NAME.findall("\n".join(lines)))


def _telling(lines: Iterable[str]) -> list[str]:
    stripped = (line.strip()[:200] for line in lines)
    return [
        each for each in stripped if len(each) >= _TELLING_LINE and not each.startswith(_COMMENT)
    ]


def _literal(paths: Iterable[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]


def _ask(project: Project, *command: str) -> str:
    return printable(git.ask(project.root, *command))
