"""Whether a commit, paragraph or comment that matches a question is likely to answer it.

Matching words show what a text is about. To answer "why", it must also give a reason.
"""

import re

from knowledge_graph.mining import subjects
from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.search import ranker, terms
from knowledge_graph.runtime.search.retrieval import CONFIDENT_SIMILARITY, Hit
from knowledge_graph.search import precedents

# A commit's subject or a heading says less of its text than a node's name does.
_FIELDS, _PASSAGE = (0.6, 0.35, 0), 0.5
_LOOSE_WORD = 0.35
_NAME_PART = 0.7  # beside the whole name, which is a term too
_REMARK = 1.15

_NO_REASON = 0.9
_IN_TESTS = 0.7
_CHORE = 0.8
_SMALL_DIFF = 4000  # characters
_SWEEP = 0.05  # the power by which a larger diff counts less
_EXPLAINING_WORDS = 8
_PURPOSE_WORDS = 3
_ENOUGH_MATCHED = 0.6
_ENOUGH_MATCHED_FIRST = 0.5
_ENOUGH_SAID = 0.2
_ENOUGH_SAID_ALONE = 0.4
_NEARLY_ALL = 0.9
_NEAR_BEST = 0.8

# These make a sentence a question, and are no part of what it asks about.
_FRAMING = re.compile(
    r"\b(?:able|actually|always|anyway|bother|comes? from|deliberately|even|ever|exactly|instead"
    r"|itself|merely|never|ordinary|originally|in particular|plain|the point|purpose|rather"
    r"|rationale|really|reasons?|simply|still|supposed)\b",
    re.IGNORECASE,
)
# With these an asker describes code. They are rare in the code itself, and yet tell little.
_LOOSE_TEXT = """
    accept allow apply ask become begin behind below build built call care carry case check choose
    come consider contain count cut deal decide drop end exist fall find follow force front give go
    gone handle happen hold include inside involve keep kept kind leave left let like live look lot
    made make many matter mean much need off once one only order out outside over own pass pick
    place put quite raise reach refuse resort return say second see seem send separate set side
    single skip sort special stay take thing think together treat try turn twice under unless until
    up upon use via want way whether whole within without wrap write written wrote
"""
_LOOSE = frozenset(_LOOSE_TEXT.split())
_ENDING = re.compile(r"(?:ing|ed|es|s|ly)$")
_CODE_NAME = re.compile(r"\b(?=\w*?(?:_|[a-z][A-Z]))\w+")
_VALUE = re.compile(r"(?<![\w.-])[0-9]{2,}(?![\w-]|\.[0-9])")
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
    r"\b(?:fix\w*+(?!:? #)|bug|br[eo]a?k\w*|fail\w*|crash\w*|regression|revert\w*|faster|slow\w*"
    r"|allow\w*|support\w*|handle\w*|expects?|needs?|requires?|can(?:no|')t"
    r"|(?:does|do|did)(?: no|n')t)\b|修复|支持",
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


def weights(subject: str) -> ranker.Weights:
    words = {word: _LOOSE_WORD for word in terms.split(subject) if _is_loose(word)}
    for name in _CODE_NAME.findall(subject):
        split = terms.split(name)
        words |= dict.fromkeys(split[:-1], _NAME_PART) | dict.fromkeys(split[-1:], 1)
    return ranker.Weights(_FIELDS, _PASSAGE, words)


def _is_loose(word: str) -> bool:
    stem = _ENDING.sub("", word)
    undoubled = stem[:-1] if stem[-2:-1] == stem[-1:] else stem
    return not _LOOSE.isdisjoint((word, stem, f"{stem}e", undoubled))


def priors(hit: Hit, question: str) -> dict[str, float]:
    found = {"coverage": _matched(hit)}
    if asks_why(question) and not _gives_reason(hit):
        found["no reason"] = _NO_REASON
    if hit.kind != "commit":
        found["remark"] = _REMARK if hit.data.get("words") else 1
        found["test"] = _IN_TESTS if filekinds.is_test(hit.path) else 1
        return found
    found["size"] = max(1, hit.data["size"] / _SMALL_DIFF) ** -_SWEEP
    found["chore"] = _CHORE if _is_chore(hit) else 1
    return found


def answers(hit: Hit, best: Hit, question: str) -> bool:
    """Whether `hit` deserves high confidence. `best` is the first of its list."""
    if precedents.is_one(hit):
        return True
    values = _VALUE.findall(question)
    if not (_stands_out(hit, best) and set(values) <= set(hit.words.terms)):
        return False
    if not asks_why(question):
        return _said(hit) >= _ENOUGH_SAID_ALONE
    if _is_chore(hit):
        return False
    if values:
        return _explains_value(hit, values)
    if hit is best and _states_purpose(hit):
        return True
    # The reason for a small change is the reason for each line of it, in whatever words.
    is_narrow = hit.kind == "comment" or 0 < hit.data.get("size", 0) <= _SMALL_DIFF
    return _gives_reason(hit) and (is_narrow or _said(hit) >= _ENOUGH_SAID)


def is_beside_the_point(entry: Hit, rival: Hit, question: str) -> bool:
    """Whether a rule or note that holds many words of a why-question lacks those that matter.

    A few nodes cannot tell rare words from common ones. The repository, where `rival` lies, can.
    """
    if not asks_why(question) or entry.similarity >= CONFIDENT_SIMILARITY:
        return False
    held = entry.words.close_terms
    share = sum(rival.words.shares.get(term, 0) for term in held)
    return share < _ENOUGH_MATCHED_FIRST or not set(_VALUE.findall(question)) <= set(held)


def _stands_out(hit: Hit, best: Hit) -> bool:
    if hit is best:
        return _matched(hit) >= _ENOUGH_MATCHED_FIRST
    is_explicit = _said(hit) >= _NEARLY_ALL and bool(_CAUSE.search(hit.text))
    is_near = hit.score >= _NEAR_BEST * best.score
    return is_explicit or (is_near and _matched(hit) >= _ENOUGH_MATCHED)


def _said(hit: Hit) -> float:
    """The share of the question that is found in what a reader is shown."""
    prose = set(map(terms.root, terms.split(f"{hit.title} {hit.text}")))
    return sum(share for term, share in hit.words.shares.items() if terms.root(term) in prose)


def _matched(hit: Hit) -> float:
    """The share of the question that is found anywhere in the document, a diff included."""
    return sum(hit.words.shares[term] for term in hit.words.terms)


def _gives_reason(hit: Hit) -> bool:
    if _CAUSE.search(hit.text) or hit.data.get("words", 0) >= _EXPLAINING_WORDS:
        return True
    return hit.kind != "doc" and bool(_MOTIVE.search(hit.text))


def _states_purpose(hit: Hit) -> bool:
    """A commit that made just what is asked about, and whose subject says what that was for."""
    new = set(map(terms.root, terms.split(hit.title))) - set(map(terms.root, hit.words.shares))
    return hit.kind == "commit" and _matched(hit) >= _NEARLY_ALL and len(new) >= _PURPOSE_WORDS


def _explains_value(hit: Hit, values: list[str]) -> bool:
    """Many texts state a value. Few say why it is that one."""
    if hit.kind == "doc":
        sentences = re.split(r"(?<=[.!?])\s|\n\n", hit.text)
        return any(_CAUSE.search(each) and values[0] in each for each in sentences)
    is_discussed = hit.data.get("words", 0) >= _EXPLAINING_WORDS and values[0] in hit.text
    return is_discussed or bool(_CAUSE.search(hit.text))


def _is_chore(hit: Hit) -> bool:
    is_commit = hit.kind == "commit"
    return is_commit and (subjects.is_cosmetic(hit.title) or subjects.is_routine(hit.title))
