"""The part of a passage that is worth showing."""

from knowledge_graph.runtime.search import terms
from knowledge_graph.runtime.text import tokens

EXCERPT_TOKENS = 110


def excerpt(text: str, asked: list[str], budget: int = EXCERPT_TOKENS) -> tuple[str, int]:
    """`text` on one line within `budget`, and how many of its lines were left out before it."""
    if tokens.estimate(text) <= budget:
        return " ".join(text.split()), 0
    pieces = [
        (number, piece)
        for number, line in enumerate(text.split("\n"))
        for piece in line.replace(". ", ".\n").replace("。", "。\n").split("\n")
    ]
    wanted = {terms.root(term) for term in asked}
    held = [wanted.intersection(map(terms.root, terms.split(piece))) for _, piece in pieces]
    texts = [piece for _, piece in pieces]

    def shown_from(start: int) -> int:
        count = max(1, len(tokens.fitting(texts[start : start + budget], budget)))
        return len(set().union(*held[start : start + count]))

    start = max((i for i, found in enumerate(held) if found), key=shown_from, default=0)
    shown = tokens.shorten(" ".join(texts[start:]), budget)
    return ("…" if start else "") + shown, pieces[start][0]
