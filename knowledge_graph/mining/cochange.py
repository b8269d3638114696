"""Pairs of modules or files that steadily change together, in commits and in bursts of edits."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Literal, TypedDict, cast

from knowledge_graph.mining import bursts, history, subjects, sweeps
from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.prediction.changesets import MAX_SIZE
from knowledge_graph.runtime.prediction.predict_evidence import SHORT_HASH
from knowledge_graph.runtime.project import ROOT_MODULE, module_of

Level = Literal["module", "file"]

PART = bursts.PART
MIN_TOGETHER = 3
MIN_SHARE = 0.3
# Habits change: a pair that went together years ago is not advice for today.
_LATEST_COMMITS = 3000
_EXAMPLES = 3
_COLUMNS = {"file": "path", "module": "module"}

# Both levels are usually asked for, one after the other, and go through the same commits.
_is_noise = lru_cache(20_000)(filekinds.is_noise)


@dataclass(frozen=True)
class Pair:
    """`partner` changed in `together` of the `total` commits and bursts that changed `path`."""

    path: str
    partner: str
    together: int
    total: int
    partner_total: int
    commits: list[str]  # a few short hashes, those of the smallest recent commits first
    bursts: int = 0  # how many of `together` are bursts

    @property
    def share(self) -> float:
        return self.together / self.total

    @property
    def strength(self) -> float:
        return supported_share(self.together, self.total)


class PairReport(TypedDict):
    path: str
    partner: str
    together: int
    total: int
    partner_total: int
    commits: list[str]
    bursts: int


Report = dict[str, list[PairReport]]


def supported_share(count: int, total: int) -> float:
    """The share that so much evidence supports: Wilson's lower bound, at 95%."""
    spread = 1.96 * (count * (1 - count / total) + 0.96) ** 0.5
    return float((count + 1.92 - spread) / (total + 3.84))


def steady_pairs(
    db: sqlite3.Connection,
    level: Level = "module",
    limit: int | None = None,
    *,
    with_bursts: bool = True,
    both_ways: bool = False,
) -> list[Pair]:
    """The strongest first, each in its stronger direction unless `both_ways`.

    Lock files, changelogs, generated, vendored and binary files, and the root module are left out,
    and so are releases, dependency updates, reverts and sweeps.
    What goes into a tracked file must pass `with_bursts=False`: bursts are one person's activity.
    """
    commits = _commits(db)
    sets = [*_named(commits, level), *_named(_bursts(db) if with_bursts else (), level)]
    holding: dict[str, list[tuple[str, set[str]]]] = defaultdict(list)
    for each in sets:
        for name in each[1]:
            holding[name].append(each)
    pairs = [pair for path in holding for pair in _pairs_of(path, holding)]
    pairs.sort(key=lambda pair: (-_order(pair), pair.path, pair.partner))
    pairs = pairs if both_ways else one_way(pairs)
    return pairs if limit is None else _varied(pairs, limit)


def has_steady_pair(db: sqlite3.Connection, after: int, together: int, share: float) -> bool:
    """Whether a commit after the id `after` changed two files or modules that go so well together.

    It reads only the commits of what those changed.
    """
    levels: tuple[Level, ...] = ("file", "module")
    for level in levels:
        for _, names in _named(_commits(db, "commit_id > ?", after), level):
            if len(names) > 1 and any(
                _goes_with(db, level, name, names - {name}, together, share) for name in names
            ):
                return True
    return False


def _goes_with(
    db: sqlite3.Connection, level: Level, name: str, others: set[str], together: int, share: float
) -> bool:
    column = _COLUMNS[level]
    touching = f"commit_id IN (SELECT commit_id FROM history WHERE {column} = ? AND present)"
    own = [names for _, names in _named(_commits(db, touching, name), level) if name in names]
    shared = max(sum(other in names for names in own) for other in others)
    return shared >= together and shared / len(own) >= share


def one_way(pairs: Iterable[Pair]) -> list[Pair]:
    """Without those whose reverse came earlier."""
    first: dict[frozenset[str], Pair] = {}
    for pair in pairs:
        first.setdefault(frozenset((pair.path, pair.partner)), pair)
    return list(first.values())


def shared(db: sqlite3.Connection, pair: Pair, level: Level) -> list[tuple[str, int]]:
    """The hash and time of each commit that changed both, less the routine ones."""
    column = _COLUMNS[level]
    rows = db.execute(
        "SELECT hash, time, subject, author FROM history WHERE focused AND present"
        f" AND commit_id > ? AND {column} IN (?, ?)"
        f" GROUP BY commit_id HAVING count(DISTINCT {column}) = 2",
        (history.count(db) - _LATEST_COMMITS, pair.path, pair.partner),
    )
    return [(name, time) for name, time, *said in rows if not _is_routine(*said)]


def of_files_in(db: sqlite3.Connection, module: str) -> dict[str, set[str]]:
    """For each file in or below `module`, the hashes of its commits that count as evidence."""
    rows = db.execute(
        "SELECT path, hash, subject, author FROM history WHERE focused AND present"
        " AND commit_id > ?1 AND path BETWEEN ?2 || '/' AND ?2 || '0'",
        (history.count(db) - _LATEST_COMMITS, module),
    )
    found = defaultdict(set)
    for path, name, *said in rows:
        if not (_is_noise(path) or _is_routine(*said)):
            found[path].add(name)
    return found


def report(db: sqlite3.Connection, limit: int | None) -> Report:
    """The steady pairs of `modules` and of `files`, as `kg cochange` gives them."""
    return {
        "modules": [cast(PairReport, asdict(pair)) for pair in steady_pairs(db, "module", limit)],
        "files": [cast(PairReport, asdict(pair)) for pair in steady_pairs(db, "file", limit)],
    }


@lru_cache(_LATEST_COMMITS)
def _is_routine(subject: str, author: str) -> bool:
    """A revert only repeats the files of the commit that it takes back."""
    is_mechanical = sweeps.is_announced(subject) or subjects.is_revert(subject)
    return is_mechanical or subjects.is_routine(subject, author)


def _varied(pairs: list[Pair], limit: int) -> list[Pair]:
    """Five files that go together make ten pairs, so those with a new `path` are chosen first."""
    named: set[str] = set()
    is_repeat = []
    for pair in pairs:
        is_repeat.append(pair.path in named)
        named |= {pair.path, pair.partner}
    chosen = sorted(range(len(pairs)), key=is_repeat.__getitem__)[:limit]
    return [pairs[at] for at in sorted(chosen)]


def _order(pair: Pair) -> float:
    """Of two equally sure pairs, the one that comes up more often matters more."""
    return float(pair.strength * pair.together**0.25)


def _pairs_of(path: str, holding: dict[str, list[tuple[str, set[str]]]]) -> Iterator[Pair]:
    own = holding[path]
    if len(own) < MIN_TOGETHER:
        return
    needed = max(MIN_TOGETHER, MIN_SHARE * len(own))
    for partner, together in Counter(name for _, names in own for name in names).items():
        if partner != path and together >= needed:
            hashes = [(len(names), name) for name, names in own if name and partner in names]
            smallest = sorted(hashes[:10], key=lambda each: each[0])[:_EXAMPLES]
            examples = [name[:SHORT_HASH] for _, name in smallest]
            totals = (len(own), len(holding[partner]))
            yield Pair(path, partner, together, *totals, examples, together - len(hashes))


def _named(rows: Iterable[tuple[str, str]], level: Level) -> Iterator[tuple[str, set[str]]]:
    for name, joined in rows:
        paths = {path for path in joined.split("//") if not _is_noise(path)}
        yield name, paths if level == "file" else set(map(module_of, paths)) - {ROOT_MODULE}


def _commits(
    db: sqlite3.Connection, where: str = "1", *values: object
) -> Iterable[tuple[str, str]]:
    rows = db.execute(
        "SELECT hash, group_concat(path, '//'), subject, author FROM history"
        f" WHERE focused AND present AND commit_id > ? AND {where}"
        " GROUP BY commit_id ORDER BY commit_id DESC",
        (history.count(db) - _LATEST_COMMITS, *values),
    )
    return (row[:2] for row in rows if not _is_routine(*row[2:]))


def _bursts(db: sqlite3.Connection) -> Iterable[tuple[str, str]]:
    return db.execute(
        "SELECT '', group_concat(path, '//') FROM burst_files b"
        " WHERE (SELECT max(present) FROM history_files WHERE path = b.path) IS NOT 0"
        " GROUP BY burst_id HAVING count(*) <= ?",
        (MAX_SIZE,),
    )
