"""The baseline for prediction: name what most often changed with this file, or with its folder.

These are the association rules of Zimmermann, Weißgerber, Diehl and Zeller (ICSE 2004).
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from benchmarks.histories import History, Question
from knowledge_graph.mining.backtest import Outcome
from knowledge_graph.runtime.prediction import predict
from knowledge_graph.runtime.prediction.changesets import FILES, MAX_SIZE, MODULES
from knowledge_graph.runtime.project import ROOT_MODULE, module_of

Key = Callable[[str], str]

KEYS: dict[str, Key] = {"counts by file": str, "counts by folder": module_of}

_LEAST_SUPPORT = 3


def outcomes(
    history: History, questions: dict[str, Question], key: Key
) -> Iterator[tuple[str, Outcome]]:
    """Each with its level. Earlier commits count if they share a `key` with every asked path."""
    present = set(history.initial)
    earlier: list[set[str]] = []
    holding: dict[str, set[int]] = defaultdict(set)
    for commit in history.commits:
        if question := questions.get(commit["hash"]):
            numbers = set.intersection(*(holding[key(path)] for path in question.paths))
            yield from _answers(question, [earlier[number] for number in numbers], present)
        present.difference_update(each[1] for each in commit["files"] if each[0] in "DR")
        present.update(each[-1] for each in commit["files"] if each[0] != "D")
        if len(commit["files"]) <= MAX_SIZE:
            earlier.append({each[-1] for each in commit["files"]})
            for path in earlier[-1]:
                holding[key(path)].add(len(earlier) - 1)


def _answers(
    question: Question, commits: list[set[str]], present: set[str]
) -> Iterator[tuple[str, Outcome]]:
    own = {ROOT_MODULE, *map(module_of, question.paths)}
    others = set(map(module_of, present)) - own
    counts = {
        FILES: Counter(path for paths in commits for path in paths & present),
        MODULES: Counter(name for paths in commits for name in others & set(map(module_of, paths))),
    }
    for level, together in counts.items():
        ranked = sorted((-n, name) for name, n in together.items() if name not in question.paths)
        guesses = []
        for _, name in ranked[:3]:
            share = together[name] / len(commits) if together[name] >= _LEAST_SUPPORT else 0
            guesses.append((share, name in question.truth[level]))
        yield level, Outcome(bool(question.truth[level]), guesses, predict.GATE)
