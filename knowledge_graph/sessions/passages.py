"""Turns as the passages that search finds."""

import time
from collections.abc import Iterator

from knowledge_graph.documents.store import Passage
from knowledge_graph.runtime.transcripts.turns import Turn
from knowledge_graph.sessions.scopes import scopes_of

PASSAGE_CHARS = 900
_BREAKS = ("\n\n", "\n", ". ", "。", " ")


def shown(turn: Turn) -> str:
    """A turn as one text."""
    if turn.role != "tool":
        return turn.text
    if turn.action == "command":
        call = f"$ {turn.text}"
    else:
        call = " ".join(filter(None, (turn.tool, *turn.paths, turn.text)))
    return f"{call}\nfailed: {turn.error}" if turn.failed else call


def pieces(turn: Turn) -> list[str]:
    """A turn cut at the widest breaks that keep each piece a passage's size."""
    found, rest = [], shown(turn)
    while len(rest) > PASSAGE_CHARS:
        breaks = (rest.rfind(mark, PASSAGE_CHARS // 2, PASSAGE_CHARS) for mark in _BREAKS)
        cut = next((place + 1 for place in breaks if place > 0), PASSAGE_CHARS)
        found.append(rest[:cut])
        rest = rest[cut:]
    return [*found, rest]


def passages(turn: Turn, number: int) -> Iterator[Passage]:
    """`number` is the turn's row, by which a hit leads back to it."""
    date = time.strftime("%d %B %Y", time.localtime(turn.time)).lstrip("0")
    for piece in pieces(turn):
        scopes = scopes_of(turn if turn.role == "tool" else turn._replace(text=piece))
        labels = [f"role:{turn.role}", *(f"scope:{scope}" for scope in scopes)]
        yield Passage(piece, number, turn.role, date, labels, turn.time)
