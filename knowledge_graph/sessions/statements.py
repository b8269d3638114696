"""Corrections and decisions in what was said. When in doubt, a sentence is neither."""

import re

from knowledge_graph.runtime.session import signals
from knowledge_graph.runtime.text import tokens

_LEAST_TOKENS, _MOST_TOKENS = 2, 70

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_DECORATION = re.compile(r"^(?:[-*+]|\d+\.) +|\*\*")
_BREAK = r"\s*(?:[,.:;!—–，。：；！]+|-\s|$)\s*"
_WRONG = (
    r"(?:(?:that|this|it)(?:'s| is| was) )?(?:wrong|incorrect|not (?:right|correct|how we do it))"
    r"|不对|错了|又错了|不是这样"
)
_VERDICT = re.compile(rf"(?:(?:no|nope)[,.]? )?(?:{_WRONG}){_BREAK}", re.I)
_OBJECTION = re.compile(rf"(?:no|nope|stop|wait|actually|不|不是){_BREAK}", re.I)
_POLITE = re.compile(r"(?:(?:please|just|and|also|so|ok|okay|remember),? |请)+", re.I)
_DIRECTIVE = re.compile(
    r"(?:use|prefer|put|keep|avoid|don't|do not|stop \w+ing"
    r"|(?:we|you|it) (?:use|don't|should|must))\b|应该|要用|用|不要|别"
)
# These hold beyond the task at hand, so they need no objection before them.
_STANDING = re.compile(
    r"(?:(?:we|you) (?:should |must )?)?(?:never|always) (?!mind|seen|heard|been|gets?\b|fails?\b)"
    r"|from now on\b|(?:don't|do not) .*[,;] use\b|use .*(?:, not|instead of|rather than) "
    r"|以后|永远不要|始终|不要用.*用"
)
_PASSING = re.compile(
    r"\b(?:yet|for now|right now|this time|today|don't (?:worry|bother|know|think|need|care))\b"
    r"|暂时|先不|这次"
)
_POINTING = re.compile(r"\b(?:it|that|this|them|those|one)\W*$")
_AGREED = re.compile(
    r"(?:we(?:'ve| have)? (?:decided|chose|agreed|settled on|went with)\b|decision: "
    r"|(?:let's|we'll|we will|we're) (?:go|going|stick|sticking) with\b|我们决定|决定采用)"
)
_CHOSEN = re.compile(
    r"(?:(?:i|we)(?:'ve| have)? (?:decided|chose|opted|picked|went with|settled on)\b"
    r"|(?:let's|we'll|we will) use\b|decision: |我?们?(?:决定|选择))"
)
_REASONED = re.compile(r"\b(?:because|since|instead of|rather than|over)\b|因为|而不是")


def corrections(prompt: str, is_reply: bool) -> list[str]:
    """What the user says should be done otherwise. Only a reply to the agent can object to it."""
    found = []
    wrong = objected = False
    for sentence in _sentences(signals.own_words(prompt)):
        rest = sentence
        if is_reply and (opening := _VERDICT.match(rest) or _OBJECTION.match(rest)):
            wrong, objected = wrong or opening.re is _VERDICT, True
            rest = rest[opening.end() :]
        if not (rest := _without(_POLITE, rest)):
            continue
        words = _plain(rest)
        explains = wrong and re.search(r"\b(?:should|must|belongs?|lives?|not|instead)\b", words)
        corrects = _STANDING.match(words) or (objected and _DIRECTIVE.match(words)) or explains
        if corrects and _is_lasting(rest):
            found.append(_capitalized(rest))
        wrong = objected = False
    return found


def decisions(message: str, by_user: bool) -> list[str]:
    """Choices that were made. The agent makes many, so its own count only with their reason."""
    text = signals.own_words(message) if by_user else _FENCED.sub("", message)
    found = []
    for sentence in (_without(_POLITE, each) for each in _sentences(text)):
        words = _plain(sentence)
        is_reasoned = _CHOSEN.match(words) and _REASONED.search(words)
        if (is_reasoned or (by_user and _AGREED.match(words))) and _is_lasting(sentence):
            found.append(_capitalized(sentence))
    return found


def _sentences(text: str) -> list[str]:
    pieces = (each.strip() for each in _SENTENCE_END.split(text.replace("’", "'")))
    return [_DECORATION.sub("", piece) for piece in pieces if piece]


def _plain(sentence: str) -> str:
    return signals.unquoted(sentence).lower()


def _without(opening: re.Pattern[str], sentence: str) -> str:
    return sentence[found.end() :] if (found := opening.match(sentence)) else sentence


def _is_lasting(sentence: str) -> bool:
    """Whether it could be understood, and still hold, in another session."""
    words = _plain(sentence)
    if signals.is_question(words.replace("？", "?")) or _PASSING.search(words):
        return False
    is_vague = len(words.split()) < 6 and _POINTING.search(words)
    return not is_vague and _LEAST_TOKENS <= tokens.estimate(sentence) <= _MOST_TOKENS


def _capitalized(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:].rstrip(".!。！")
