"""Corrections and decisions in what was said. When in doubt, a sentence is neither."""

import re

from knowledge_graph.runtime.session import instructions, signals

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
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
    found = instructions.find(prompt, is_reply)
    stated = (sentence for kind, sentence in found if kind == instructions.STATED)
    return [_capitalized(each) for each in stated if instructions.is_lasting(each)]


def decisions(message: str, by_user: bool) -> list[str]:
    """Choices that were made. The agent makes many, so its own count only with their reason."""
    text = signals.own_words(message) if by_user else _FENCED.sub("", message)
    found = []
    for sentence in map(instructions.without_opening, instructions.sentences(text)):
        words = signals.unquoted(sentence).lower()
        is_reasoned = _CHOSEN.match(words) and _REASONED.search(words)
        is_agreed = by_user and _AGREED.match(words)
        if (is_reasoned or is_agreed) and instructions.is_lasting(sentence):
            found.append(_capitalized(sentence))
    return found


def _capitalized(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:].rstrip(".!。！")
