"""Whether a commit, paragraph or comment that matches a question is likely to answer it.

Matching words show what a text is about. To answer "why", it must also give a reason.
"""

import re

from knowledge_graph.mining import subjects
from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.search import ranker, terms
from knowledge_graph.runtime.search.retrieval import Hit

# A commit's subject or a heading says less of its text than a node's name does.
WEIGHTS = ranker.Weights((0.6, 0.35, 0), 0.5)

_NO_REASON = 0.9
_IN_TESTS = 0.7
_CHORE = 0.8
_SMALL_DIFF = 4000  # characters
_SWEEP = 0.05  # the power by which a larger diff counts less
_EXPLAINING_WORDS = 8
_ENOUGH_MATCHED = 0.6
_ENOUGH_SAID = 0.2
_ENOUGH_SAID_ALONE = 0.4
_NEARLY_ALL = 0.9
_NEAR_BEST = 0.75

# These make a sentence a question, and are no part of what it asks about.
_FRAMING = re.compile(
    r"\b(?:able|actually|always|anyway|bother|comes? from|deliberately|even|ever|exactly|instead"
    r"|itself|merely|never|ordinary|originally|in particular|plain|the point|purpose|rather"
    r"|rationale|really|reasons?|simply|still|supposed)\b",
    re.IGNORECASE,
)
_WHY = re.compile(
    r"\b(?:why|how come|reasons?|rationale|purpose|the point|motivat\w+|comes? from|arrived at"
    r"|chose|chosen|decided?|what (?:made|led|happened|went wrong|broke|problem))\b"
    r"|^what\b.* for\W*$|为什么|为何|なぜ",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"^(?:how|what|when|where|which|who|does|did|is|was)\b|[?？]\s*$", re.I)
_CAUSE = re.compile(
    r"\b(?:because|since (?!v?\d)\w+|so (?:that|we|it|the|they|you|a|this)|otherwise|in order to"
    r"|due to|as it|caus(?:es?|ed|ing)|avoids?|prevents?|ensures?|work ?around|in case|reason"
    r"|(?:have|has|needs?) to|compatib\w+|makes? it)\b|因为|避免|为了|否则",
    re.IGNORECASE,
)
# A change's description gives its reason by naming what went wrong, or what it makes possible.
_MOTIVE = re.compile(
    r"\b(?:fix\w*|bug|br[eo]a?k\w*|fail\w*|crash\w*|regression|revert\w*|faster|slow\w*|allow\w*"
    r"|support\w*|handle\w*|expects?|needs?|requires?|can(?:no|')t|(?:does|do|did)(?: no|n')t)\b"
    r"|修复|支持",
    re.IGNORECASE,
)


def asks_why(question: str) -> bool:
    return bool(_WHY.search(question))


def is_question(text: str) -> bool:
    """As opposed to a few keywords, or a task."""
    return asks_why(text) or bool(_QUESTION.search(text))


def subject_of(question: str) -> str:
    bare = _FRAMING.sub(" ", question)
    return bare if is_question(question) and terms.split(bare) else question


def priors(hit: Hit, question: str) -> dict[str, float]:
    found = {"coverage": _matched(hit)}
    if asks_why(question) and not _gives_reason(hit):
        found["no reason"] = _NO_REASON
    if hit.kind != "commit":
        found["test"] = _IN_TESTS if filekinds.is_test(hit.path) else 1
        return found
    found["size"] = max(1, hit.data["size"] / _SMALL_DIFF) ** -_SWEEP
    found["chore"] = _CHORE if _is_chore(hit) else 1
    return found


def answers(hit: Hit, best: Hit, question: str) -> bool:
    """Whether `hit` deserves high confidence. `best` is the first of its list."""
    prose = set(map(terms.root, terms.split(f"{hit.title} {hit.text}")))
    said = sum(share for term, share in hit.words.shares.items() if terms.root(term) in prose)
    is_explicit = said >= _NEARLY_ALL and _CAUSE.search(hit.text)
    if _matched(hit) < _ENOUGH_MATCHED or (hit.score < _NEAR_BEST * best.score and not is_explicit):
        return False
    numbers = [term for term in hit.words.shares if term.isdigit()]
    if not set(numbers) <= set(hit.words.terms):
        return False
    if not asks_why(question):
        return said >= _ENOUGH_SAID_ALONE
    # Many texts state a value. Few say why it is that one.
    if numbers and not _CAUSE.search(hit.text):
        return False
    # The reason for a small change is the reason for each line of it, in whatever words.
    is_narrow = hit.kind == "comment" or 0 < hit.data.get("size", 0) <= _SMALL_DIFF
    return _gives_reason(hit) and not _is_chore(hit) and (is_narrow or said >= _ENOUGH_SAID)


def _matched(hit: Hit) -> float:
    """The share of the question that is found anywhere in the document, a diff included."""
    return sum(hit.words.shares[term] for term in hit.words.terms)


def _gives_reason(hit: Hit) -> bool:
    if _CAUSE.search(hit.text) or hit.data.get("words", 0) >= _EXPLAINING_WORDS:
        return True
    return hit.kind != "doc" and bool(_MOTIVE.search(hit.text))


def _is_chore(hit: Hit) -> bool:
    is_commit = hit.kind == "commit"
    return is_commit and (subjects.is_cosmetic(hit.title) or subjects.is_routine(hit.title))
