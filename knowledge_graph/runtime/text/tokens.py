"""Token budgets without a tokenizer, and cutting output down to what is worth keeping."""

# A control sequence, a command to the terminal such as a link, or a short escape.
_ESCAPE = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[(-+][0-~]|[78=>MDEc])"


def estimate(text: str) -> int:
    """A little over what hosts count: 3.5 ASCII characters a token, and a token for any other."""
    plain = len(text.encode("ascii", "ignore"))
    return (plain * 2 + 6) // 7 + len(text) - plain


def shorten(text: str, budget: int) -> str:
    """`text` on one line, cut between words if it is over `budget` tokens."""
    text = " ".join(text.split())
    if estimate(text) <= budget:
        return text
    cut = text[: budget * 4]
    while cut and (excess := estimate(cut) + 1 - budget) > 0:
        cut = cut[:-excess]
    head = cut.rpartition(" ")[0]
    return (head if len(head) > len(cut) * 0.7 else cut).rstrip(" ,;:") + "…"


def ends(text: str, limit: int, gap: str = "\n") -> str:
    """`text` with `gap` in place of its middle, if it has more than `limit` characters."""
    return text if len(text) <= limit else text[: limit // 2] + gap + text[-(limit // 2) :]


def uncoloured(text: str) -> str:
    """`text` without a terminal's escape codes, such as for colours and links."""
    if "\x1b" not in text:
        return text
    import re

    return re.sub(_ESCAPE, "", text)


def fitting(lines: list[str], budget: int) -> list[str]:
    """The leading lines that fit in `budget` tokens, counting one for each line break."""
    for count, line in enumerate(lines):
        budget -= estimate(line) + 1
        if budget < 0:
            return lines[:count]
    return lines
