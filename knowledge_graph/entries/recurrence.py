"""Grouping sentences that ask for the same thing in different words."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from knowledge_graph.runtime.knowledge import stances
from knowledge_graph.runtime.search.terms import EVERYDAY, overlap

_ALIKE = 0.4
# A word that opens more groups than this tells none of them apart.
_MOST_GROUPS = 200


def groups(sentences: Sequence[str]) -> list[list[int]]:
    """Positions in `sentences`. Each joins the group whose first it is most like, or opens one."""
    found: list[list[int]] = []
    firsts: list[set[str]] = []
    by_word: dict[str, list[int]] = defaultdict(list)
    for position, sentence in enumerate(sentences):
        words = stances.signed_words(sentence)
        # "Add a comment" and "add a test" share only everyday talk.
        subjects = {word for word in words if word.lstrip("-") not in EVERYDAY}
        keys = subjects if len(subjects) > 1 else words
        shared = Counter(group for word in keys for group in by_word[word][:_MOST_GROUPS])
        near = [group for group, count in shared.items() if count >= min(2, len(keys))]
        likeness, best = max(((overlap(words, firsts[g]), g) for g in near), default=(0, 0))
        if likeness >= _ALIKE:
            found[best].append(position)
            continue
        for word in words:
            by_word[word].append(len(found))
        found.append([position])
        firsts.append(words)
    return found
