"""Telling a prohibition from the rest of what people write."""

import re
from itertools import pairwise

from knowledge_graph.entries import other_languages
from knowledge_graph.entries.markup import CODE_SPAN
from knowledge_graph.entries.model import Section

_DECORATION = re.compile(r"[*_]{1,3}|\[[ xX]\]")
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?][*_)\"”]*\s+(?![a-z])|[。！？]\s*"
)

# A command opens a clause. "It never fails" and "to avoid a copy" only describe.
_COMMAND = re.compile(
    r"(?:^\W*|[.!:;—–→(|]\s*|\s--?\s|\b(?:so|but|please|you|we)\s|, (?:and )?(?=do|avoid))"
    r"(?:never|do not|don't|dont|avoid|under no circumstances)\s"
    r"(?!(?:\w+[^e\W]ed|\w+[^su\W]s|need|have|know|exist|worry|hesitate)\b)",
    re.IGNORECASE,
)
_ANYWHERE = re.compile(
    r"\b(?:NEVER|DO NOT|DON'T|AVOID)\b|\b[Dd]o NOT\b"
    r"|(?i:(?<!that )(?<!which )\b(?:must|should|shall)(?: not| never|n't)\b"
    r"|\b(?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|not allowed|not permitted)\b)"
)
# "No default exports" is an order. "No setup is needed" and "No telemetry: it is local" describe.
_TERSE = re.compile(
    r"No (?!need|one|longer|matter|more|problem)(?!.*\b(?:is|are|will|needed|required|yet)\b)"
    r"[^:|.]{1,80}\.?"
)
_FORBIDDING_LEAD = re.compile(
    r"^\W*(?:you |we )?(?:must |should )?(?:never|do not|don't|must not|avoid)"
    r"(?: do)?(?: th\w+)?\W*$"
    r"|^\W*(?:don'ts|prohibit\w+|forbidden|banned|anti-?patterns?)\b"
    r"|\b(?:to avoid|not to do)\W*$",
    re.IGNORECASE,
)
_WHEN_CHANGING = re.compile(
    r"^\W*(?:when(?:ever)?|after|if you|before) (?:you )?"
    r"(?:chang|edit|modif|add|updat|renam|touch|remov)|^\W*(?:修改|改动|更改).{0,30}[时后]",
    re.IGNORECASE,
)


def forbids(text: str) -> bool:
    plain = _plain(text)
    found = _COMMAND.search(plain) or _ANYWHERE.search(plain) or _TERSE.fullmatch(plain)
    return bool(found or other_languages.forbids(plain)) and not plain.endswith(("?", "？"))


def opens_prohibitions(lead: str) -> bool:
    """Whether a heading, or a line such as "Never:", makes each bullet below it a prohibition."""
    plain = _plain(lead)
    return bool(_FORBIDDING_LEAD.search(plain)) or other_languages.opens_prohibitions(plain)


def section_of(text: str) -> Section:
    if forbids(text):
        return "prohibition"
    return "when-changing" if _WHEN_CHANGING.search(_plain(text)) else "convention"


def sentences(text: str) -> list[str]:
    """`text` cut after each sentence, with nothing left out."""
    masked = CODE_SPAN.sub(lambda code: "`" * len(code[0]), text)
    cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(masked)), len(text)]
    return [text[a:b] for a, b in pairwise(cuts) if a < b]


def _plain(text: str) -> str:
    return " ".join(_DECORATION.sub("", CODE_SPAN.sub("x", text)).replace("’", "'").split())
