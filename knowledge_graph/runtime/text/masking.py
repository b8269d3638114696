"""Finding secrets in text, in linear time, so that none is stored or committed."""

from __future__ import annotations

from knowledge_graph.runtime.text import (
    secret_commands,
    secret_labels,
    secret_mentions,
    secret_shapes,
    secret_values,
    secret_words,
    tokens,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from knowledge_graph.runtime.text.secret_values import Span

MASK = secret_values.MASK
# Raised when more is found than before, so that what is stored is masked again.
VERSION = 4

_MARGIN = 8_000  # Longer than any secret.


def mask(text: str) -> str:
    """`text` without a terminal's escape codes, and with each secret replaced by MASK."""
    text = tokens.uncoloured(text)
    return covered(text, ((start, end) for start, end, _ in _secrets(text)))


def covered(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """`text` with MASK in place of each span. They may overlap."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def shorten(text: str, budget: int) -> str:
    """`text` masked and then cut to `budget` tokens, as a cut could hide that it holds a secret."""
    limit = budget * 4 + _MARGIN
    if len(text) > limit:
        # The word at the cut goes, as half a secret may not be known for one.
        words = text.lstrip()[:limit].rsplit(None, 1)
        text = "".join(words[:1]) + " …"
    return tokens.shorten(mask(text), budget)


def mask_ends(text: str, limit: int) -> str:
    """`text` masked, without its middle if it has more than `limit` characters."""
    if len(text) <= limit:
        return mask(text)
    # The margins are masked and then dropped, with any secret that the first cut went through.
    size = limit // 2
    head, tail = mask(text[: size + _MARGIN]), mask(text[-size - _MARGIN :])
    return f"{head[:-_MARGIN]}\n{tail[_MARGIN:]}"


def find_secret(text: str) -> str | None:
    """The kind of a secret in `text`, such as "AWS key", or None if there is none.

    What only might be one is masked, but is no reason to refuse a text.
    """
    found = _secrets(tokens.uncoloured(text))
    return next((kind for _, _, kind in found if kind != secret_values.GUESS), None)


def _secrets(text: str) -> Iterator[Span]:
    # Unlike `text.lower()`, this keeps each character in its place.
    lowered = text.encode("ascii", "replace").decode().lower()
    for family in (secret_shapes, secret_words, secret_commands, secret_labels, secret_mentions):
        yield from family.find(text, lowered)
