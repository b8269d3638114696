"""What a sentence asks for and what it rules out, and whether it says again what a rule says."""

import re

from knowledge_graph.runtime.search import terms

# The words of what is asked for, and of what is ruled out.
Stance = tuple[set[str], set[str]]

_MOOD = frozenset(
    {"never", "always", "avoid", "must", "prefer", "use", "using", "dont", "instead", "rather"}
)
_CHINESE_MOOD = "禁止|严禁|不要|不得|不允许|避免|必须|总是|始终|应该|我说过|使?用(?=[ `A-Za-z])"
_NEGATION = (
    r"(?i)\b(?:never|not|don't|dont|avoid|instead of|rather than|over|stop(?= \w+ing))\b"
    r"|禁止|严禁|不要|不得|不允许|避免"
)
# How people say that they have said it before.
_IMPATIENCE = (
    "tell told said again already many times keep forgot remember ever here now going forward"
)
_COVERED = 0.6
_BRIEF = 7


def of(text: str, is_prohibition: bool = False) -> Stance:
    text = text.replace("’", "'")
    if not re.search(_NEGATION, text):
        return (set(), _words(text)) if is_prohibition else (_words(text), set())
    wanted, banned = set(), set()
    for clause in re.split(r"[;:；：，。—→]|[.,] ", text):
        before, *after = re.split(_NEGATION, clause)
        wanted |= _words(before)
        banned |= _words(" ".join(after))
    return wanted, banned


def signed_words(text: str) -> set[str]:
    """Its words, with a minus before those ruled out: "use X" shares none with "never use X"."""
    wanted, banned = of(text)
    return (wanted - _FILLERS) | {f"-{word}" for word in banned - _FILLERS}


def repetition(said: Stance, rule: Stance) -> float:
    """The share of the shorter one's words that both have on the same side; 0 if too few."""
    agreeing = (said[0] & rule[0]) | (said[1] & rule[1])
    opposing = ((said[0] & rule[1]) | (said[1] & rule[0])) - agreeing
    sizes = len((said[0] | said[1]) - _FILLERS), len(rule[0] | rule[1])
    # One word will do for "use pnpm", but not against a long rule that only mentions it.
    is_brief = (sizes[0] == 1 and sizes[1] <= _BRIEF) or sizes == (2, 1)
    least = 1 if is_brief and agreeing - _EVERYDAY else 2
    if len(agreeing - _FILLERS) < least or len(opposing) >= len(agreeing):
        return 0
    shared = len(agreeing - _FILLERS)
    # A long rule holds two everyday words by chance.
    if sizes[1] > _BRIEF and shared <= 2 and agreeing <= _FILLERS | _EVERYDAY:
        return 0
    # A long request holds the words of some short rule by chance.
    is_enough = shared >= _COVERED * min(sizes) and shared * 3 >= sizes[0]
    return shared / min(sizes) if is_enough else 0


def _words(text: str) -> set[str]:
    found = terms.split(re.sub(_CHINESE_MOOD, " ", text))
    return {terms.stem(term) for term in found if term not in _MOOD}


_FILLERS = {terms.stem(word) for word in _IMPATIENCE.split()}
_EVERYDAY = set(map(terms.stem, terms.EVERYDAY))
