"""Which of the pairs that change together are worth a rule, and what speaks against each."""

import math
import os
import re
import sqlite3
import statistics
from dataclasses import replace
from typing import NamedTuple

from knowledge_graph.core import folder_kinds
from knowledge_graph.mining import cochange, history, sweeps
from knowledge_graph.mining.cochange import Level, Pair
from knowledge_graph.mining.import_syntax import language_of
from knowledge_graph.runtime import filekinds, git
from knowledge_graph.runtime.guard import languages
from knowledge_graph.runtime.prediction.predict_evidence import SHORT_HASH
from knowledge_graph.runtime.project import Project, module_of
from knowledge_graph.tasks.evident_pairs import Ties

STRONG_SHARE = 0.8
WEAK_SHARE = 0.6

_HUB = 5  # A partner that changes this many times more often goes with everything.
_CHECKABLE = 12
_FOCUSED_FILES = 8  # In wider commits, files meet because a whole layer is reworked.
_BYSTANDERS = 2  # With no more files beside them, a commit is about the two.
_MOSTLY = 2 / 3
_COPIES = 4
_HOLLOW = 0.5  # With less of its size left, a file's job has moved elsewhere.
_DAY = 86_400
_HABIT_DAYS = 30  # Any two files of one feature change together while it is being built.
_CURRENT_DAYS = 730
# Each pair costs reading two files and their diffs.
_MOST_STRONG, _MOST_WEAK, _MOST_DIFFS = 150, 30, 30
_GLUE = frozenset({"index", "mod", "__init__", "lib", "types", "helper", "helpers", "utils"})
# A migration follows from the code and is never edited again, so it is no cue and no companion.
# So it is with the lists of dependencies' licences.
_DERIVED = frozenset({"migrations", "migrate", "licenses", "licences"})
_CATALOGUES = (".po", ".pot")  # gettext rewrites them all at once, in diffs that are slow to read.
_PAPERWORK = frozenset(
    {"authors", "mailmap", "contributors", "all-contributorsrc", "maintainers", "codeowners"}
    | {"license", "notice", "thanks", "version", "citation"}
)
_FOR_TESTING = re.compile(
    r"(?i)(?:^|/)(?!latest/)(?:[\w-]+tests?|test(?:s?[-_][\w-]+|suites?|cases|utils?)"
    r"|fixtures?|mocks?|bench\w*)/|\.(?:test|t|bats|golden|expected|stderr|stdout)$"
)
_DATA = (".json", ".yaml", ".yml", ".xml", ".txt", ".csv")
_SETTINGS = (".toml", ".ini", ".cfg", ".conf", ".properties", ".nix")
_PROSE = (".md", ".mdx", ".rst", ".adoc")


class Habit(NamedTuple):
    pair: Pair
    commits: list[tuple[str, int]]  # the hash and time of each that changed both
    doubt: str  # the gate that it fails; none if the evidence is strong


def of_files(project: Project, db: sqlite3.Connection) -> list[Habit]:
    ties = Ties(project)
    found = []
    for pair in _shortlist(db, "file"):
        if not (ties.are_evident(pair.path, pair.partner) or _is_output(ties, pair)):
            habit = _without_sweeps(project, db, pair)
            doubt = habit.doubt or _doubt_of_kinds(pair) or _doubt_of_shrinking(project, habit)
            found.append(habit._replace(doubt=doubt))
    return [each for each in found if each.pair.together >= cochange.MIN_TOGETHER]


def of_modules(project: Project, db: sqlite3.Connection) -> list[Habit]:
    """Those that go together through ever different files. Otherwise the files say it better."""
    files = _steady(db, "file")
    explained = {module_of(pair.path) for pair in files if not _doubt_of_counts(db, pair)}
    steady = {(module_of(pair.path), module_of(pair.partner)) for pair in files}
    ties = Ties(project)
    found = []
    for pair in _shortlist(db, "module"):
        if pair.path in explained or (pair.path, pair.partner) in steady or _is_nested(pair):
            continue
        commits = cochange.shared(db, pair, "module")
        own = cochange.of_files_in(db, pair.path)
        if not _holds_for_each(own, {name for name, _ in commits}):
            continue
        others = list(cochange.of_files_in(db, pair.partner))[:_CHECKABLE]
        if not any(ties.are_evident(a, b) for a in list(own)[:_CHECKABLE] for b in others):
            found.append(_judged(db, pair, commits))
    return found


def needed_together(db: sqlite3.Connection) -> int:
    """4 up to about 180 commits, and at most 8: the longer a history, the more pairs by chance."""
    return min(8, max(4, round(math.log2(history.count(db) + 1)) - 3))


def is_telling(pair: Pair) -> bool:
    """Whether two files are of the kind that a rule could name, whatever their counts."""
    return _is_news(pair, "file") and folder_kinds.deserves_node(module_of(pair.path))


def _is_output(ties: Ties, pair: Pair) -> bool:
    """Whether a tool writes the first file, so that nobody who changes it needs a reminder."""
    if ties.is_generated(pair.path):
        return True
    are_data = pair.path.endswith(_DATA) and pair.partner.endswith(_DATA)
    are_beside = module_of(pair.path) == module_of(pair.partner)
    return are_data and are_beside and ties.have_one_script(pair.path, pair.partner)


def _steady(db: sqlite3.Connection, level: Level) -> list[Pair]:
    steady = cochange.steady_pairs(db, level, with_bursts=False, both_ways=True)
    return [pair for pair in steady if pair.share >= WEAK_SHARE]


def _shortlist(db: sqlite3.Connection, level: Level) -> list[Pair]:
    strong: list[Pair] = []
    weak: list[Pair] = []
    for pair in _steady(db, level):
        module = module_of(pair.path) if level == "file" else pair.path
        if _is_news(pair, level) and folder_kinds.deserves_node(module):
            (weak if _doubt_of_counts(db, pair) else strong).append(pair)
    return strong[:_MOST_STRONG] + weak[:_MOST_WEAK]


def _is_news(pair: Pair, level: Level) -> bool:
    """A test speaks up when it is run, and everyone knows that a file goes with its index."""
    end = "/" * (level == "module")
    if _is_for_testing(pair.path + end) or _is_for_testing(pair.partner + end):
        return False
    if pair.partner_total > _HUB * pair.total or _is_derived(pair.path):
        return False
    if level == "module":
        return True
    if _is_derived(pair.partner):
        return False
    names = [path.rpartition("/")[2] for path in (pair.path, pair.partner)]
    # The manual follows the code. Only a copy or a translation follows one of its pages.
    if pair.path.endswith(_PROSE) and names[0] != names[1]:
        return False
    titles = [name.lstrip(".").partition(".")[0].lower() for name in names]
    if any(map(filekinds.is_manifest, names)) or not _PAPERWORK.isdisjoint(titles):
        return False
    are_beside = module_of(pair.path) == module_of(pair.partner)
    return _GLUE.isdisjoint(titles) if are_beside else titles[0] not in _GLUE


def _is_for_testing(path: str) -> bool:
    return filekinds.is_test(path) or bool(_FOR_TESTING.search(path))


def _is_derived(path: str) -> bool:
    return path.endswith(_CATALOGUES) or not _DERIVED.isdisjoint(path.lower().split("/"))


def _is_nested(pair: Pair) -> bool:
    outer, inner = sorted((pair.path, pair.partner), key=len)
    return inner.startswith(f"{outer}/")


def _holds_for_each(commits_by_file: dict[str, set[str]], shared: set[str]) -> bool:
    """A module's rule is said of every file in it."""
    return all(len(own & shared) >= WEAK_SHARE * len(own) for own in commits_by_file.values())


def _without_sweeps(project: Project, db: sqlite3.Connection, pair: Pair) -> Habit:
    """The counts less the sweeps that no subject gave away."""
    commits = cochange.shared(db, pair, "file")
    latest = [name for name, _ in commits[-_MOST_DIFFS:]]
    swept = sweeps.among(project, latest, [pair.path, pair.partner])
    commits = [each for each in commits if each[0] not in swept]
    kept = [name[:SHORT_HASH] for name, _ in reversed(commits)]
    examples = [name for name in pair.commits if name in kept] or kept[:1]
    total = max(1, pair.total - len(swept))
    return _judged(db, replace(pair, together=len(commits), total=total, commits=examples), commits)


def _judged(db: sqlite3.Connection, pair: Pair, commits: list[tuple[str, int]]) -> Habit:
    times = [time for _, time in commits]
    doubt = _doubt_of_counts(db, pair) or _doubt_of_dates(db, times)
    doubt = doubt or _doubt_of_cause(db, pair, commits) or _doubt_of_company(db, pair, commits)
    return Habit(pair, commits, doubt)


def _doubt_of_company(db: sqlite3.Connection, pair: Pair, commits: list[tuple[str, int]]) -> str:
    """Files of one kind are reworked together, though neither calls for a change to the other."""
    others = {name: _bystanders(db, pair, name) for name, _ in commits}
    beside_code = sum(any(map(language_of, paths)) for paths in others.values())
    if _are_listings(pair) and beside_code >= STRONG_SHARE * len(commits):
        return "both change when some code does, so a tool may write them"
    times = [time for name, time in commits if len(others[name]) <= _BYSTANDERS]
    if len(times) < max(cochange.MIN_TOGETHER, _MOSTLY * len(commits)):
        return "often together with many other files, so a third thing may move both"
    return _doubt_of_dates(db, times)


def _are_listings(pair: Pair) -> bool:
    """Two files of one format that is no known language, such as dumps of an interface."""
    kind, other_kind = (os.path.splitext(each)[1] for each in (pair.path, pair.partner))
    return bool(kind) and kind == other_kind and not language_of(pair.path)


def _bystanders(db: sqlite3.Connection, pair: Pair, commit: str) -> list[str]:
    """What else the commit changed. Tests, prose and lock files go with any change."""
    found = []
    for path, module in db.execute("SELECT path, module FROM history WHERE hash = ?", (commit,)):
        is_aside = _is_for_testing(path) or filekinds.is_noise(path) or filekinds.is_prose(path)
        if not is_aside and {path, module}.isdisjoint((pair.path, pair.partner)):
            found.append(path)
    return found


def _doubt_of_cause(db: sqlite3.Connection, pair: Pair, commits: list[tuple[str, int]]) -> str:
    """Whether a change to the first is what calls for one to the other. A copy's always is."""
    name = pair.path.rpartition("/")[2]
    if name == pair.partner.rpartition("/")[2]:
        named = "SELECT count(*) FROM history_files WHERE present AND substr('/' || path, ?) = ?"
        (files,) = db.execute(named, (-len(name) - 1, f"/{name}")).fetchone()
        return f"{files} files have this name, so it is no copy" if files > _COPIES else ""
    if _are_variants(pair):
        return "their names already show that they are of one kind"
    if pair.path.endswith(_DATA) and language_of(pair.partner):
        return "data tends to follow the code, and not the code the data"
    query = "SELECT size FROM commits WHERE hash = ?"
    size = statistics.median_low(db.execute(query, (each,)).fetchone()[0] for each, _ in commits)
    if size > _FOCUSED_FILES:
        return (
            f"together in commits of about {size} files, and at most {_FOCUSED_FILES} are telling"
        )
    return ""


def _are_variants(pair: Pair) -> bool:
    """Files that lie side by side, as `client_metrics.go` and `server_metrics.go` do."""
    (ours, kind), (theirs, other_kind) = map(os.path.splitext, (pair.path, pair.partner))
    if not kind or kind != other_kind or module_of(ours) != module_of(theirs):
        return False
    first, second = (filekinds.words(each.rpartition("/")[2]) for each in (ours, theirs))
    differing = sum(a != b for a, b in zip(first, second, strict=False))
    return len(first) == len(second) > 1 and differing == 1


def _doubt_of_kinds(pair: Pair) -> str:
    """Of two files that are no copies of each other."""
    if os.path.basename(pair.path) == os.path.basename(pair.partner):
        return ""
    if filekinds.is_prose(pair.partner):
        return "everyone knows that the manual follows the code"
    if not (_is_program(pair.path) or _is_program(pair.partner)):
        return "neither is a program, so a tool may write or check both"
    return ""


def _doubt_of_shrinking(project: Project, habit: Habit) -> str:
    """A file that was split up, or left as a shim, keeps its history but not its companions."""
    midway, _ = habit.commits[len(habit.commits) // 2]
    for path in (habit.pair.path, habit.pair.partner):
        then, now = (_size(project, commit, path) for commit in (midway, "HEAD"))
        if now < _HOLLOW * then:
            return f"most of {path} is gone since they changed together"
    return ""


def _size(project: Project, commit: str, path: str) -> int:
    """0 if the commit has no such file."""
    return int(git.ask(project.root, "cat-file", "-s", f"{commit}:./{path}") or 0)


def _is_program(path: str) -> bool:
    return languages.is_known(path) and not path.endswith((*_DATA, *_SETTINGS))


def _doubt_of_counts(db: sqlite3.Connection, pair: Pair) -> str:
    if pair.together < (needed := needed_together(db)):
        return f"together in {pair.together} commits, and {needed} are needed"
    if pair.share < STRONG_SHARE:
        return f"together in {pair.share:.0%} of its commits, and {STRONG_SHARE:.0%} is needed"
    inside = "SELECT count(*) FROM history_files WHERE module = ? AND present"
    if (files := db.execute(inside, (pair.partner,)).fetchone()[0]) > _CHECKABLE:
        return f"a folder of {files} files is too many to check"
    return ""


def _doubt_of_dates(db: sqlite3.Connection, times: list[int]) -> str:
    first, last = db.execute("SELECT min(time), max(time) FROM commits").fetchone()
    if (idle := (last - max(times)) // _DAY) > _CURRENT_DAYS:
        return f"last together {idle} days before the latest commit"
    needed = min(_HABIT_DAYS, (last - first) // _DAY // 10)
    if (span := (max(times) - min(times)) // _DAY) < needed:
        return f"together for {span} days, and {needed} are needed"
    return ""
