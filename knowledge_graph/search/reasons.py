"""Which of the commits, paragraphs and comments that match a question are likeliest to answer it.

Matching words show what a text is about. To answer "why", it must also give a reason.
"""

import re

from knowledge_graph.mining import subjects
from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.search import ranker, terms
from knowledge_graph.runtime.search.retrieval import Hit

# A commit's subject or a heading says less of its text than a node's name does.
_FIELDS, _PASSAGE = (0.6, 0.35, 0), 0.5
_LOOSE_WORD = 0.35
_NAME_PART = 0.7  # beside the whole name, which is a term too
_REMARK = 1.15

_NO_REASON = 0.8
_DESCRIBES, _EXPLAINS = 0.7, 0.85  # a paragraph or comment, beside a change to the code
_NOT_SHIPPED = 0.7
_TESTED = 1.1
_NEWER = 1.44  # the last commit over the first, whose code is likelier to be gone
_TIDYING = 0.85
_IN_TESTS = 0.7
_CHORE = 0.8
_COVERAGE = 0.35  # the power by which the share of the question counts
SMALL_DIFF = 4000  # characters
_SWEEP = 0.1  # the power by which a diff over half that size counts less
EXPLAINING_WORDS = 8

# These make a sentence a question, and are no part of what it asks about.
_FRAMING = re.compile(
    r"\b(?:able|actually|always|anyway|bother|comes? from|deliberately|even|ever|exactly|instead"
    r"|itself|merely|never|ordinary|originally|in particular|plain|the point|purpose|rather"
    r"|rationale|really|reasons?|simply|still|supposed)\b",
    re.IGNORECASE,
)
# With these an asker describes code. They are rare in the code itself, and yet tell little.
_LOOSE_TEXT = """
    accept allow apply ask back become begin behind below build built call care carry case check
    choose come complain consider contain count cut deal decide demand done drop end exist fall find
    follow force front gave give given go gone hand handle happen held hold include inside insist
    involve keep kept kind leave left let like live look lot made make many matter mean much need
    nothing off once one only order out outside over own pass people pick place put quite raise
    reach refuse resort return say second see seem send sent separate set side single skip sort
    special stay straight swallow swap take taken tell thing think together told took treat try turn
    twice under unless until up upon use via want way whether whole within without work wrap write
    written wrote
"""
_LOOSE = frozenset(_LOOSE_TEXT.split())
_ENDING = re.compile(r"(?:ing|ed|es|s|ly)$")
_CODE_NAME = re.compile(r"\b(?=\w*?(?:_|[a-z][A-Z]))\w+")
_WHY = re.compile(
    r"\b(?:why|how come|reasons?|rationale|purpose|the point|motivat\w+|comes? from|arrived at"
    r"|chose|chosen|decided?|what (?:made|led|happened|went wrong|broke|problem))\b"
    r"|^what\b.* for\W*$|为什么|为何|なぜ",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"^(?:how|what|when|where|which|who|does|did|is|was)\b|[?？]\s*$", re.I)
CAUSE = re.compile(
    r"\b(?:because|since (?!v?\d)\w+|so (?:that|we|it|the|they|you|a|this)|otherwise|in order to"
    r"|due to|as it|caus(?:es?|ed|ing)|avoids?|prevents?|ensures?|work ?around|in case|reason"
    r"|(?:have|has|needs?) to|compatib\w+|makes? it)\b|因为|避免|为了|否则",
    re.IGNORECASE,
)
# A change's description gives its reason by naming what went wrong, or what it makes possible.
_MOTIVE = re.compile(
    r"\b(?:fix\w*+(?!:? #)|bug|br[eo]a?k\w*|fail\w*|crash\w*|regression|revert\w*|faster|slow\w*"
    r"|allow\w*|support\w*|handle\w*|expects?|needs?|requires?|can(?:no|')t"
    r"|(?:does|do|did)(?: no|n')t)\b|修复|支持",
    re.IGNORECASE,
)
_TIDIES = re.compile(r"\b(?:refactor|clean|move|renam|simplif|remove|delete|drop)", re.IGNORECASE)


def asks_why(question: str) -> bool:
    return bool(_WHY.search(question))


def is_question(text: str) -> bool:
    """As opposed to a few keywords, or a task."""
    return asks_why(text) or bool(_QUESTION.search(text))


def subject_of(question: str) -> str:
    bare = _FRAMING.sub(" ", question)
    return bare if is_question(question) and terms.split(bare) else question


def weights(subject: str) -> ranker.Weights:
    words = {word: _LOOSE_WORD for word in terms.split(subject) if is_loose(word)}
    for name in _CODE_NAME.findall(subject):
        split = terms.split(name)
        words |= dict.fromkeys(split[:-1], _NAME_PART) | dict.fromkeys(split[-1:], 1)
    return ranker.Weights(_FIELDS, _PASSAGE, words)


def is_loose(word: str) -> bool:
    stem = _ENDING.sub("", word)
    undoubled = stem[:-1] if stem[-2:-1] == stem[-1:] else stem
    return not _LOOSE.isdisjoint((word, stem, f"{stem}e", undoubled))


def priors(hit: Hit, question: str) -> dict[str, float]:
    found = {"coverage": matched(hit) ** _COVERAGE}
    if hit.kind == "commit":
        found["size"] = max(1, 2 * hit.data["size"] / SMALL_DIFF) ** -_SWEEP
        found["chore"] = _CHORE if is_chore(hit) else 1
    else:
        found["remark"] = _REMARK if hit.data.get("words") else 1
        found["test"] = _IN_TESTS if filekinds.is_test(hit.path) else 1
    if asks_why(question):
        found["reason"] = _as_reason(hit)
    return found


def _as_reason(hit: Hit) -> float:
    """Most text says what code does. Why is likeliest told by the change that made it do so."""
    if hit.kind != "commit":
        return _EXPLAINS if CAUSE.search(hit.text) else _DESCRIBES
    worth: float = _NEWER ** hit.data["lateness"]
    if not gives_reason(hit):
        worth *= _NO_REASON
    if _TIDIES.search(hit.title):
        worth *= _TIDYING
    if not hit.data.get("shipped"):
        return worth * _NOT_SHIPPED
    return worth * _TESTED if hit.data.get("tested") else worth


def matched(hit: Hit) -> float:
    """The share of the question that is found anywhere in the document, a diff included."""
    return sum(hit.words.shares[term] for term in hit.words.terms)


def gives_reason(hit: Hit) -> bool:
    if CAUSE.search(hit.text) or hit.data.get("words", 0) >= EXPLAINING_WORDS:
        return True
    return hit.kind != "doc" and bool(_MOTIVE.search(hit.text))


def is_chore(hit: Hit) -> bool:
    is_commit = hit.kind == "commit"
    return is_commit and (subjects.is_cosmetic(hit.title) or subjects.is_routine(hit.title))
