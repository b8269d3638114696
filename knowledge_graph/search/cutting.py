"""Cutting one long text down to the passages that matter most."""

from knowledge_graph.documents import blocks
from knowledge_graph.documents.excerpts import excerpt
from knowledge_graph.entries import prose
from knowledge_graph.runtime.search import terms
from knowledge_graph.runtime.text import tokens

_PASSAGE_TOKENS = 250


def best_passages(text: str, path: str, question: str, budget: int) -> list[str]:
    """Lines of `path:line passage` within `budget` tokens, in the order of the file.

    Those that match the question are kept first, then prohibitions, then the earliest.
    """
    passages = _with_headings(blocks.split(text))
    asked = terms.split(question)
    scores = _scores([f"{heading} {block.text}" for heading, block in passages], asked)
    least = min(scores, default=0)

    def priority(number: int) -> tuple[float, bool]:
        heading, block = passages[number]
        forbids = prose.opens_prohibitions(heading) or prose.forbids(block.text)
        return -scores[number], not (forbids and block.kind != "code")

    kept: dict[int, str] = {}
    for number in sorted(range(len(passages)), key=priority):
        heading, block = passages[number]
        line, skipped = excerpt(block.text, asked, _PASSAGE_TOKENS)
        # What only fills the reply, and follows on from a kept passage, needs no citation.
        if scores[number] > least or number - 1 not in kept or passages[number - 1][0] != heading:
            under = f"[{tokens.shorten(heading, 12)}] " if heading else ""
            line = f"{path}:{block.start + 1 + skipped} {under}{line}"
        budget -= tokens.estimate(line) + 1
        if budget < 0:
            break
        kept[number] = line
    return [kept[number] for number in sorted(kept)]


def _with_headings(found: list[blocks.Block]) -> list[tuple[str, blocks.Block]]:
    passages, heading = [], ""
    for block in found:
        if block.kind == "heading":
            heading = block.text
        elif not block.text.lstrip().startswith("<!--"):
            passages.append((heading, block))
    return passages


def _scores(texts: list[str], asked: list[str]) -> list[float]:
    corpus = [list(map(terms.root, terms.split(text))) for text in texts] if asked else []
    if not any(corpus):
        return [0.0] * len(texts)
    from rank_bm25 import BM25Plus  # With numpy, it adds 11 MB to a server that stays running.

    # This variant's IDF stays above zero for a word that most passages hold.
    return list(BM25Plus(corpus).get_scores(list(map(terms.root, asked))))
