"""Grouping the fixes that mend one kind of mistake, by what they say and by what they add."""

import math
import re
from collections import Counter
from typing import NamedTuple

from knowledge_graph.mining import revert_messages
from knowledge_graph.runtime.guard.hunks import Hunk

_NAME = re.compile(r"[^\W\d]\w{2,}")
_COMMON = re.compile(
    r"(?i)fix\w*|bugs?|issues?|the|and|for|with|when|not|from|into|that|don|are|its|use|add|handle"
    r"|correct\w*|proper\w*|ensure|avoid|prevent|return|const|let|var|def|func|function|self|this"
    r"|else|true|false|none|null|nil|err|import|new|edge|cases?|length|len|undefined|string|str|int"
)
_COMMENT = ("#", "//", "/*", "*")
_ALIKE_IN_BOTH, _ALIKE_IN_ONE = 0.3, 0.6
_SHARED_TERMS = 5

Weights = dict[str, float]


class Fix(NamedTuple):
    subject: str
    hunks: list[Hunk]


class Group(NamedTuple):
    members: list[int]  # positions among the fixes, in their order
    shared: list[str]  # the words and names that most of them have


def groups(fixes: list[Fix]) -> list[Group]:
    """Of two or more, the largest first. A fix is in one group at most."""
    said = _weighted([_said(fix) for fix in fixes])
    added = _weighted([_added(fix) for fix in fixes])
    near = {at: [at] for at in range(len(fixes))}
    for first in near:
        for second in range(first):
            likeness = (_cosine(said[first], said[second]), _cosine(added[first], added[second]))
            if max(likeness) >= _ALIKE_IN_ONE or min(likeness) >= _ALIKE_IN_BOTH:
                near[first].append(second)
                near[second].append(first)
    found = []
    taken: set[int] = set()
    for centre in sorted(near, key=lambda at: -len(near[at])):
        members = sorted(set(near[centre]) - taken)
        if centre not in taken and len(members) > 1:
            taken.update(members)
            found.append(Group(members, _shared([said[at] | added[at] for at in members])))
    return sorted(found, key=lambda group: -len(group.members))


def _said(fix: Fix) -> set[str]:
    return _terms([revert_messages.title(fix.subject).lower()])


def _added(fix: Fix) -> set[str]:
    """The names that the fix brought to its lines, or else those that it took out."""
    before = _terms([line for hunk in fix.hunks for line in hunk.removed])
    after = _terms([line for hunk in fix.hunks for line in hunk.added])
    return after - before or before - after


def _terms(lines: list[str]) -> set[str]:
    code = "\n".join(line for line in lines if not line.lstrip().startswith(_COMMENT))
    return {name for name in set(_NAME.findall(code)) if not _COMMON.fullmatch(name)}


def _weighted(sets: list[set[str]]) -> list[Weights]:
    """Unit vectors, in which a rare term weighs more, unless it recurs nowhere."""
    counts = Counter(term for terms in sets for term in terms)
    vectors = []
    for terms in sets:
        weights = {term: math.log(1 + len(sets) / counts[term]) for term in terms}
        weights.update((term, weights[term] / 2) for term in terms if counts[term] == 1)
        length = math.hypot(*weights.values())
        vectors.append({term: weight / length for term, weight in weights.items()})
    return vectors


def _cosine(first: Weights, second: Weights) -> float:
    return sum(first[term] * second[term] for term in first.keys() & second.keys())


def _shared(vectors: list[Weights]) -> list[str]:
    counts = Counter(term for vector in vectors for term in vector)
    common = [term for term, count in counts.items() if 2 * count > len(vectors)]
    common.sort(key=lambda term: (-sum(vector.get(term, 0) for vector in vectors), term))
    return common[:_SHARED_TERMS]
