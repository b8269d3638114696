"""Whether a commit, paragraph or comment that matches a question is likely to answer it.

Matching words show what a text is about. To answer "why", it must also give a reason.
"""

import math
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

_NO_REASON = 0.8
_DESCRIBES, _EXPLAINS = 0.7, 0.85  # a paragraph or comment, beside a change to the code
_NOT_SHIPPED = 0.7
_TESTED = 1.1
_TIDYING = 0.85
_IN_TESTS = 0.7
_CHORE = 0.8
_COVERAGE = 0.35  # the power by which the share of the question counts
_SMALL_DIFF = 4000  # characters
_SWEEP = 0.1  # the power by which a diff over half that size counts less
_EXPLAINING_WORDS = 8
_PURPOSE_WORDS = 3
_ENOUGH_MATCHED = 0.6
_ENOUGH_MATCHED_FIRST = 0.5
_LEAST_MATCHED = 0.4
_ENOUGH_SAID = 0.4
_NEARLY_ALL = 0.9
_NEAR_BEST = 0.8
_FIELD = 4  # so many may all answer: a commit, its comment, its changelog entry
_SURE = 3.4  # points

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
_NAME = re.compile(r"(?<=\s)(?=\w*?[A-Z_0-9])\w+")
_ALTERNATIVE = re.compile(r"\b(?:rather than|instead of|and not)\b(.+)", re.IGNORECASE)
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
    found = {"coverage": _matched(hit) ** _COVERAGE}
    if hit.kind == "commit":
        found["size"] = max(1, 2 * hit.data["size"] / _SMALL_DIFF) ** -_SWEEP
        found["chore"] = _CHORE if _is_chore(hit) else 1
    else:
        found["remark"] = _REMARK if hit.data.get("words") else 1
        found["test"] = _IN_TESTS if filekinds.is_test(hit.path) else 1
    if asks_why(question):
        found["reason"] = _as_reason(hit)
    return found


def _as_reason(hit: Hit) -> float:
    """Most text says what code does. Why is likeliest told by the change that made it do so."""
    if hit.kind != "commit":
        return _EXPLAINS if _CAUSE.search(hit.text) else _DESCRIBES
    worth = 1 if _gives_reason(hit) else _NO_REASON
    if _TIDIES.search(hit.title):
        worth *= _TIDYING
    if not hit.data.get("shipped"):
        return worth * _NOT_SHIPPED
    return worth * _TESTED if hit.data.get("tested") else worth


def answers(hit: Hit, best: Hit, question: str) -> bool:
    """Whether `hit` deserves high confidence. `best` is the first of its list."""
    if precedents.is_one(hit):
        return True
    values = _VALUE.findall(question)
    if not set(values) <= set(hit.words.terms):
        return False
    if not asks_why(question):
        return _stands_out(hit, best) and _said(hit) >= _ENOUGH_SAID
    if _is_chore(hit) or _matched(hit) < _LEAST_MATCHED:
        return False
    if values and not _explains_value(hit, values):
        return False
    if not (_gives_reason(hit) or (hit is best and _states_purpose(hit))):
        return False
    return _is_explicit(hit) or _signs(hit) - _doubts(hit, question) >= _SURE


def note_leads(hits: list[Hit]) -> None:
    """Tell each how far it is ahead of the field, from 0 to 1. Many texts share a mere subject."""
    field = hits[_FIELD].score if len(hits) > _FIELD else 0
    for hit in hits:
        hit.data["lead"] = min(1, hit.score / field - 1) if field else 1


def _signs(hit: Hit) -> float:
    """Points, rounded from a logistic regression on answerable and unanswerable questions."""
    points: float = 2.4 * _matched(hit) + 2.5 * hit.data.get("lead", 1)
    if hit.kind != "commit":
        return points + 1.6 * bool(hit.data.get("words") or _CAUSE.search(hit.text))
    title = [terms.root(term) for term in terms.split(hit.title)]
    asked = set(map(terms.root, hit.words.shares))
    points += 1.7 * sum(root in asked for root in title) / (len(title) + 1)
    # The reason for a small change is the reason for each line of it, in whatever words.
    points -= 0.7 * math.log(max(2 * hit.data["size"] / _SMALL_DIFF, 0.25))
    return points + 1.3 * bool(hit.data.get("shipped"))


def _doubts(hit: Hit, question: str) -> float:
    """Points against: for a name or an alternative that it lacks, and a word that all do."""
    held = set(hit.words.terms)
    names = [split[-1] for name in _NAME.findall(question) if (split := terms.split(name))]
    lacks_name = any(name in hit.words.shares and name not in held for name in names)
    alternative = _ALTERNATIVE.search(question)
    lacks_alternative = bool(alternative and held.isdisjoint(terms.split(alternative[1])))
    is_foreign = not all(map(_is_loose, hit.words.unknown))
    return 0.8 * lacks_name + 1.1 * lacks_alternative + 1.2 * is_foreign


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
    is_near = hit.score >= _NEAR_BEST * best.score
    return _is_explicit(hit) or (is_near and _matched(hit) >= _ENOUGH_MATCHED)


def _is_explicit(hit: Hit) -> bool:
    return _said(hit) >= _NEARLY_ALL and bool(_CAUSE.search(hit.text))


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
