"""The terms of the prediction model: what speaks for a file or a module changing with a query."""

from __future__ import annotations

from math import fsum, log

from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.prediction.changesets import ANY_WORD, FILES, ChangeSet, Past
from knowledge_graph.runtime.project import module_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    Values = dict[str, float]  # by candidate; one that is left out has 0

_SHORTLIST = 25
# In a shorter history, what was changed lately is not reason enough to be listed.
_SETTLED_COMMITS = 200


def measure(past: Past, level: str, excluded: set[str]) -> tuple[list[str], dict[str, Values]]:
    """The candidates worth scoring, and the value of each term for them."""
    file_lists = past.of_file.values()
    by_file = [_vote(sets, level, _by_age(sets, past.now), 0.3) for sets in file_lists]
    by_module = [_vote(sets, level, _by_size(sets, 0.97), 0.5) for sets in past.of_module.values()]
    named_alike = set[str]().union(*past.lookalikes.values(), *past.namesakes.values())
    alike = _similarity(past, named_alike - set(past.paths))
    terms = {
        "file rule": _roots(_mean(by_file)),
        "module rule": _roots(_mean(by_module)),
        "recent": _roots(_vote(past.recent, level, _by_order(past.recent, 0.88), 1)),
        "lookalike": _best([{name_at(level, path): value} for path, value in alike.items()]),
        **_name_terms(past, level),
        "imported": _linked(past.imported, level),
        "importer": _linked(past.importers, level),
    }
    names = _shortlist(past, terms, excluded)
    last_change = max((sets[0].position for sets in file_lists if sets), default=0)
    of_query = {
        "support": log(1 + max(map(len, file_lists))) / 3,
        "idleness": log(1 + past.now - last_change) / 5,
        "usual size": _usual_size(file_lists, level),
        "query size": log(len(past.paths)),
        "constant": 1.0,
    }
    return names, terms | {
        "companion": _mean([_vote(s, level, _if_accompanied(s, level), 0.3) for s in file_lists]),
        "author's file rule": _own_rule(file_lists, level),
        "author's module rule": _own_rule(past.of_module.values(), level),
        "similar path": _similarity(past, names),
        **{term: dict.fromkeys(names, value) for term, value in of_query.items()},
    }


def shares(past: Past, level: str) -> Values:
    """How often each name changed with the queried modules, the latest times counting most."""
    lists = past.of_module.values()
    return _mean([_vote(sets, level, _by_order(sets, 0.97), 1) for sets in lists])


def newness(past: Past) -> float:
    """1 for files with no history, where names and imports must do, falling toward 0."""
    return float((1 + max(map(len, past.of_file.values()))) ** -0.5)


def _shortlist(past: Past, terms: dict[str, Values], excluded: set[str]) -> list[str]:
    rough = _sum(values for term, values in terms.items() if term != "recent")
    is_settled = past.now >= _SETTLED_COMMITS and any(past.of_module.values())
    for name, value in terms["recent"].items():
        if is_settled or name in rough:
            rough[name] = rough.get(name, 0) + value / 2
    # An import of a whole package names no file.
    names = [name for name in rough if name not in excluded and name[-1] != "/"]
    return sorted(names, key=lambda name: (-rough[name], name))[:_SHORTLIST]


def _vote(sets: list[ChangeSet], level: str, weights: list[float], prior: float) -> Values:
    """The weighted share of `sets` that hold each name. The prior keeps a few sets modest."""
    total = sum(weights) + prior
    votes: Values = {}
    for each, weight in zip(sets, weights, strict=True):
        if share := weight / total:
            for name in each.names[level]:
                votes[name] = votes.get(name, 0) + share
    return votes


def _by_order(sets: list[ChangeSet], decay: float) -> list[float]:
    return [decay**rank for rank in range(len(sets))]


def _by_size(sets: list[ChangeSet], decay: float) -> list[float]:
    return [decay**rank / each.size**0.5 for rank, each in enumerate(sets)]


def _by_age(sets: list[ChangeSet], now: int) -> list[float]:
    pairs = zip(sets, _by_size(sets, 0.95), strict=True)
    return [weight * (0.5 ** ((now - each.position) / 300) + 0.05) for each, weight in pairs]


def _if_accompanied(sets: list[ChangeSet], level: str) -> list[float]:
    """Weights that ask: when something else changed too, what was it?"""
    sizes = (len(each.names[level]) for each in sets)
    return [0.93**rank / size if size > 1 else 0 for rank, size in enumerate(sizes)]


def _usual_size(lists: Collection[list[ChangeSet]], level: str) -> float:
    sizes = [log(len(each.names[level]) or 1) for sets in lists for each in sets[:20]]
    return sum(sizes) / (len(sizes) + 1)


def _own_rule(lists: Iterable[list[ChangeSet]], level: str) -> Values:
    return _mean(
        [
            _vote(sets, level, [each.is_own * 0.9**rank for rank, each in enumerate(sets)], 1)
            for sets in lists
        ]
    )


def _name_terms(past: Past, level: str) -> dict[str, Values]:
    pairs: list[Values] = []
    others: list[Values] = []
    for path, namesakes in past.namesakes.items():
        is_test = filekinds.is_test(path)
        for other in namesakes:
            found = pairs if filekinds.is_test(other) != is_test else others
            found.append({name_at(level, other): len(namesakes) ** -0.5})
    return {"test pair": _best(pairs), "namesake": _best(others)}


def _linked(links: dict[str, list[str]], level: str) -> Values:
    """One import among few says more than one among many."""
    return _best(
        [{name_at(level, path): len(paths) ** -0.5 for path in paths} for paths in links.values()]
    )


def _similarity(past: Past, names: Collection[str]) -> Values:
    if unseen := [name for name in names if name not in past.similarities]:
        past.similarities |= _cosines(past, unseen)
    return {name: past.similarities[name] for name in names}


def _cosines(past: Past, names: Collection[str]) -> Values:
    """The cosine of each name's words and the nearest queried path's. Rare words count for more."""
    words = {path: filekinds.topics(path) for path in (*past.paths, *names)}
    counts = past.word_counts(set().union(*words.values()))
    weights = {
        word: log((counts[ANY_WORD] + 2) / (count + 1)) ** 2 for word, count in counts.items()
    }

    def weigh(found: set[str]) -> float:
        return fsum(map(weights.__getitem__, found))

    lengths = {path: weigh(found) ** 0.5 or 1 for path, found in words.items()}
    return {
        name: max(weigh(words[name] & words[path]) / lengths[path] for path in past.paths)
        / lengths[name]
        for name in names
    }


def name_at(level: str, path: str) -> str:
    return path if level == FILES else module_of(path)


def _sum(several: Iterable[Values]) -> Values:
    total: Values = {}
    for values in several:
        for name, value in values.items():
            total[name] = total.get(name, 0) + value
    return total


def _mean(several: list[Values]) -> Values:
    if len(several) == 1:
        return several[0]
    return {name: value / len(several) for name, value in _sum(several).items()}


def _best(several: list[Values]) -> Values:
    if len(several) == 1:
        return several[0]
    best: Values = {}
    for values in several:
        for name, value in values.items():
            best[name] = max(value, best.get(name, 0))
    return best


def _roots(values: Values) -> Values:
    return {name: value**0.5 for name, value in values.items()}
