"""Text as search sees it. The index stems these terms, and does nothing else to them."""

_STOP_TEXT = """
    about after again all also am an and any are aren as at be because been before being both but
    by can could couldn did didn do does doesn doing don during each for from had has have having
    he her here hers him his how if in into is isn it its just ll me more most my no nor not of
    on or other our ours please re she should shouldn so some such than that the their them then
    there these they this those through to too us ve very was wasn we were what when where which
    while who whom whose why will with would wouldn you your yours
    一个 一下 为什 什么 可以 如何 怎么 我们 这个 那个
"""
STOP_WORDS = frozenset(_STOP_TEXT.split())

# People say these to an agent whatever the project, so they are searched but name no subject.
_EVERYDAY_TEXT = """
    add added agree ahead already another answer anything approach ask back bad better branch bug
    build carry change changed changes check code commit commits continue correct create current
    detail details diff done else error errors everything exactly explain fail failed failing fails
    file files find fine finish first fix fixed get give go going good great hello help hey hi idea
    ideas issue keep know last let like look looks main make maybe mean merge need new next nice now
    ok okay one open option options pass passes perfect pr previous problem proceed pull push
    question read ready really remaining request review right run running same see seem seems show
    simple simpler something sorry sounds start step steps still stop summarize summary sure take
    task tell test tests thank thanks thing things think time try two understand undo update use
    using wait want way whatever work working works write wrong yes yet
    继续 好的 提交 谢谢 帮我 问题 代码 文件 修改 测试 运行 看看
"""
EVERYDAY = frozenset(_EVERYDAY_TEXT.split())

# Anything longer is a hash or encoded data, which nobody types.
_LONGEST = 64
_SHORTEST_STEM = 3
_REMEMBERED = 50_000
_SPACE_FOR_PUNCTUATION = bytes(
    byte if byte > 127 or byte == 95 or bytes([byte]).isalnum() else 32 for byte in range(256)
)
_known: dict[bytes, list[str]] = {}


def split(text: str) -> list[str]:
    """The terms of `text` in order: identifiers whole and in parts, CJK in pairs, no stop words.

    Terms hold letters and digits only, so no text can be mistaken for query syntax.
    """
    if len(_known) > _REMEMBERED:
        _known.clear()
    found: list[str] = []
    for word in text.encode("utf-8", "replace").translate(_SPACE_FOR_PUNCTUATION).split():
        terms = _known.get(word)
        if terms is None:
            terms = [t for t in _terms(word.decode()) if len(t) <= _LONGEST and t not in STOP_WORDS]
            if len(word) <= _LONGEST:
                _known[word] = terms
        found += terms
    return found


def label(text: str) -> str:
    """The term that stands for a label such as `tag:auth`. No text splits into one."""
    return f"§{text.casefold().encode('utf-8', 'replace').hex()}0"


def stem(term: str) -> str:
    """`term` without an English ending, for comparing terms away from the index."""
    bare = _unplural(term)
    for ending in ("ing", "ed"):
        if bare.endswith(ending) and len(bare) - len(ending) >= _SHORTEST_STEM:
            bare = _unplural(bare.removesuffix(ending))
            is_doubled = len(bare) > _SHORTEST_STEM and bare[-1] == bare[-2] not in "flz"
            return bare[:-1] if is_doubled else bare
    return bare


def root(term: str) -> str:
    """Looser than a stem: it takes "configure" for "config", but "changes" for "changelog" too."""
    return stem(term)[:5]


def names_subject(words: list[str], enough: int = 2) -> bool:
    """Whether there are `enough` terms that are more than everyday talk."""
    return sum(word not in EVERYDAY for word in words) >= enough


def overlap(one: set[str], other: set[str]) -> float:
    """From 0 when two sets of terms share none, to 1 when they are the same."""
    return len(one & other) / (len(one | other) or 1)


def _unplural(term: str) -> str:
    return term[:_SHORTEST_STEM] + term[_SHORTEST_STEM:].rstrip("es")


def _terms(word: str) -> list[str]:
    if word.isascii():
        return _identifier(word) if len(word) <= _LONGEST * 2 else []
    found: list[str] = []
    for run in _runs(word):
        if _is_unspaced(run[0]):
            found += [run[i : i + 2] for i in range(max(1, len(run) - 1))]
        else:
            found += _identifier(run)
    return found


def _identifier(word: str) -> list[str]:
    """`parseURL` and `parse_url` both give parse, url and parseurl."""
    parts = [part.casefold() for piece in word.split("_") for part in _humps(piece)]
    whole = ["".join(parts)] if len(parts) > 1 else []
    return [term for term in parts + whole if len(term) > 1]


def _humps(word: str) -> list[str]:
    if word.islower() or word.isupper() or word.istitle():
        return [word]
    parts, start = [], 0
    for i in range(1, len(word)):
        # The capital that starts Server in HTTPServer, but not the one before the s of URLs.
        starts_word = word[i + 1 : i + 2].islower() and word[i + 1 :] != "s"
        if word[i].isupper() and (not word[i - 1].isupper() or starts_word):
            parts.append(word[start:i])
            start = i
    return [*parts, word[start:]] if word else []


def _runs(word: str) -> list[str]:
    """The stretches of one script, without accents, wide forms or punctuation."""
    import unicodedata

    bare = "".join(c for c in unicodedata.normalize("NFKD", word) if not "\u0300" <= c <= "\u036f")
    spaced, was_unspaced = [], False
    for char in unicodedata.normalize("NFC", bare):
        if _is_unspaced(char) != was_unspaced:
            was_unspaced = not was_unspaced
            spaced.append(" ")
        spaced.append(char if char == "_" or unicodedata.category(char)[0] in "LMN" else " ")
    return "".join(spaced).split()


def _is_unspaced(char: str) -> bool:
    """Thai, kana, Han and Hangul, where spaces do not mark the words."""
    return (
        "\u0e00" <= char <= "\u0e7f"
        or "\u3040" <= char <= "\u9fff"
        or "\uac00" <= char <= "\ud7af"
        or "\U00020000" <= char <= "\U000323af"
    )
