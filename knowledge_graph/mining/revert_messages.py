"""What a commit message says of a revert: what is taken back or brought back, and why."""

import re
from typing import NamedTuple

from knowledge_graph.mining import subjects

_REFERENCES = re.compile(r"(?:\s{0,4}\(#\d*…?\)?){1,20}$")
_TYPE = re.compile(r"^(?:[\w/(), -]{1,40}!?:|\[[\w /-]{1,40}\]) ")
_QUOTED = re.compile(r'["“](.+)["”]')
_HASH = re.compile(r"\b[0-9a-f]{7,40}\b")
_NUMBER = re.compile(r"(?:#|/pull/)(\d+)")
_REVERTS = re.compile(r"(?im)^\W{0,4}(?:this (?:\w+ ){0,2})?reverts\b(?: commit\s+)?.*")
_AGAIN = re.compile(
    r"\bre-?(?:appl|land|introduc|add|do\b|enabl|instat|submit|merg)|\bun-?revert|\brestor"
    r"|\b(?:bring|put|add)\w* (?:\w+ ){0,3}back\b|\b(?:take|attempt|try) (?:2|two|again)\b"
    r"|\b(?:second|2nd|another) (?:attempt|try)\b",
    re.IGNORECASE,
)
_WRAPPER = re.compile(r"(?i)(?:[\w/(), -]{1,40}: ?)?(revert|re-?apply|re-?land)\W{0,3}[\"“]")

# What follows is the text of the change that was taken back, or a pull request's form.
_END = re.compile(r"(?im)^(?:Original (?:change's description|commit message|PR)|Conflicts:|<!--)")
_NOT_PROSE = re.compile(
    r"\s*(?:[#*<>|]|- \[|\(cherry picked|Merge |[\w]+(?:-\w+)+: |\w+[:=] ?\S*$)|\s{4}|\t|\W*$"
)
_FENCED = re.compile(r"(?s)```.*?(?:```|$)")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])")
_LINKS = re.compile(
    r"https?://\S+|[\w./-]{0,80}#\d+|\b[A-Z]{2,10}-\d+\b|\b[0-9a-f]{7,40}\b|@\w+|<[A-Z ]+>"
)
_POINTER = re.compile(
    r"(?i)\W*(?:(?:re-?)?(?:close|fix|resolve|open)\w*|refs?|references?|related|see|cc|per"
    r"|as (?:discussed|requested|agreed)|discuss\w+|context|more|details?|follow-?up"
    r"|thanks|sorry)\b"
)
_LABEL = re.compile(r"(?i)^(?:reason(?: for (?:the )?revert\w*)?|why|unfortunately)[:,] *|^- ")
_TELLS_THE_DEED = re.compile(
    r"(?i)(?:(?:this|we|i|let's|so) (?:\w+ ){0,2})?(?:partial\w* )?"
    r"(?:revert|roll(?:s|ing)? back|undo|restor|remov|back(?:s|ing)? out|go(?:es|ing)? back)"
)
_SCOPE = re.compile(r"(?:for|in|on|from|and) ")  # It says where, and not why.
_BECAUSE = re.compile(r"(?i)\b(?:because|since|as(?= it| this| they)|due to|which)\b")
_HARM = re.compile(
    r"(?i)\b(?:because|caus|br(?:eak|oke)|regress|fail|crash|leak|hang|deadlock|slow|wrong"
    r"|incorrect|incompatib|intention|cannot|can't|doesn't|does not)"
)
# The change itself is not objected to: it came too early, or to the wrong place.
_PASSING = re.compile(
    r"(?i)\b(?:temporar|for now|for the (?:moment|time being)|accident|by mistake|mistakenly"
    r"|prematur|not (?:yet|ready)|too (?:early|soon)|wrong branch|postpon|unblock|investigat"
    r"|until (?:we|it|the|a|this|there|someone|somebody)\b"
    r"|(?:next|future|later|major|minor) (?:release|version)"
    r"|(?:will|'ll|to|can) (?:be )?(?:re-?(?:land|appl|introduc|add|submit|visit|open|do)|bring)"
    r"|(?:open|outstanding|unresolved) questions?|undecided|(?:to|not) block\b"
    r"|(?:further|more) (?:work|discussion|review|testing|thought)"
    r"|without (?:\w+ )?(?:discussion|review)|(?:needed|necessary) (?:after|now)\b"
    r"|no longer (?:need|necessary|required)|(?:needed|necessary) any ?more|in favou?r of)"
)
_STOPGAP = re.compile(r"(?i)\b(?:temporar|work[- ]?around|stop-?gap)")
_REASON_WORDS = 3


class Message(NamedTuple):
    hash: str
    subject: str
    body: str


def title(subject: str) -> str:
    """What a change is called, less each `Revert` and `Reapply` around it, its type and number."""
    while _WRAPPER.match(subject) and (quoted := _QUOTED.search(f'{subject}"')):
        subject = (_QUOTED.search(subject) or quoted)[1]
    return _TYPE.sub("", _REFERENCES.sub("", subject))


def is_undoing(subject: str) -> bool:
    """Whether it takes a change back. The revert of a revert does not."""
    undoes = False
    while wrapper := _WRAPPER.match(subject):
        undoes ^= wrapper[1].lower() == "revert"
        subject = subject[wrapper.end() :]
    return undoes ^ subjects.is_revert(subject)


def is_quoting(subject: str) -> bool:
    """Whether the subject holds another commit's, as git words a revert."""
    return bool(_WRAPPER.match(subject))


def targets(message: Message) -> list[str]:
    """The commits that it says it reverts: hashes first, then pull requests as `#12`."""
    said = " ".join(_REVERTS.findall(message.body))
    if subjects.is_revert(message.subject):
        said += f" {_REFERENCES.sub('', message.subject)}"
    said = " ".join(_BECAUSE.split(part)[0] for part in _SENTENCE_END.split(said) if _is_deed(part))
    return _HASH.findall(said) or [f"#{number}" for number in _NUMBER.findall(said)]


def undoes(later: Message, change: Message) -> bool:
    if any(_is_called(change, name) for name in targets(later)):
        return True
    # A rebase changes the hash that a revert names, and leaves the subject that it quotes.
    quoted = _QUOTED.search(later.subject) if subjects.is_revert(later.subject) else None
    return bool(quoted and _is_same_title(quoted[1], change.subject))


def redoes(later: Message, change: Message, revert: Message) -> bool:
    """Whether `later` says that it brings back the change which `revert` took out."""
    if undoes(later, revert):
        return True
    if is_undoing(later.subject):
        return False
    if _is_same_title(title(later.subject), title(change.subject), within=True):
        return True
    text = f"{_REFERENCES.sub('', later.subject)}\n{later.body}"
    named = [*_HASH.findall(text), *(f"#{number}" for number in _NUMBER.findall(text))]
    is_about = any(_is_called(each, name) for each in (change, revert) for name in named)
    return is_about and bool(_AGAIN.search(text))


def is_alike(subject: str, original: str) -> bool:
    """Whether `subject` has most of the telling words of `original`, in any order or tense."""
    ours, theirs = (_stems(title(each)) for each in (subject, original))
    needed = len(theirs) / 3 if _AGAIN.search(subject) else (len(theirs) + 1) / 2
    return bool(theirs) and len(ours & theirs) >= needed


def reason(message: Message) -> str:
    """The sentence that best says what was wrong."""
    said = reasons(message)
    return next(filter(_HARM.search, said), said[0] if said else "")


def reasons(message: Message) -> list[str]:
    """Each sentence that may say why. A reference or the bare deed does not."""
    after_title = _QUOTED.split(_REFERENCES.sub("", message.subject))[2:]
    tails = (part.strip(" :,-–—()") for part in after_title)
    said = [each for each in tails if _HARM.search(each) or not _SCOPE.match(each)]
    said += sentences(message.body)
    known = set(_words(title(message.subject)))
    found = []
    for sentence in said:
        sentence = _LABEL.sub("", sentence)
        if _TELLS_THE_DEED.match(sentence):
            cause = _BECAUSE.search(sentence)
            sentence = sentence[cause.start() :] if cause else ""
        words = _words(_LINKS.sub("", title(sentence)))
        is_pointer = _POINTER.match(sentence) and not _HARM.search(sentence)
        if len(words) >= _REASON_WORDS and not is_pointer and not known.issuperset(words):
            found.append(sentence)
    return found


def is_passing(message: Message) -> bool:
    """Whether the revert says that it is only for a while, or a matter of procedure."""
    said = " ".join([own_words(message.subject), *sentences(message.body)])
    # A stopgap is taken out when its cause is gone, unless the revert says that it did harm.
    has_served = _STOPGAP.search(message.subject) and not _HARM.search(said)
    return bool(has_served or _PASSING.search(said))


def own_words(subject: str) -> str:
    """Less the subject that it quotes."""
    return _QUOTED.sub("", subject)


def without_references(sentence: str) -> str:
    return _LINKS.sub("", sentence)


def prose(body: str) -> list[str]:
    """The sentences that say more than which commit is reverted, or which issue closed."""
    return [each for each in sentences(body) if not _is_line_of_its_own(each)]


def sentences(body: str) -> list[str]:
    """What a person wrote in a commit's body: no trailers, quotations, rules or forms."""
    paragraphs = [""]
    for line in _FENCED.sub("\n", _END.split(body[:5000])[0]).splitlines():
        if _NOT_PROSE.match(line):
            paragraphs.append("")
        elif _is_line_of_its_own(line):
            paragraphs += [line, ""]
        else:
            paragraphs[-1] += f" {line}"
    found = (each for text in paragraphs for each in _SENTENCE_END.split(" ".join(text.split())))
    return [each for each in found if each]


def _is_line_of_its_own(line: str) -> bool:
    """`close #12` and `This reverts commit a3f21b9` often lack their full stop."""
    is_brief = len(_words(_LINKS.sub("", line))) <= _REASON_WORDS
    return is_brief and bool(_POINTER.match(line) or _TELLS_THE_DEED.match(line))


def _is_deed(sentence: str) -> bool:
    return "revert" in sentence.lower()


def _is_called(commit: Message, name: str) -> bool:
    if not name.startswith("#"):
        return commit.hash.startswith(name)
    return commit.subject.endswith(f"({name})") or f"pull request {name} " in commit.subject


def _is_same_title(said: str, original: str, within: bool = False) -> bool:
    """`said` may be cut short, as GitHub does. With `within`, it may go on or have a lead."""
    is_cut = said.endswith(("…", "..."))
    ours, theirs = (" ".join(_words(_REFERENCES.sub("", each))) for each in (said, original))
    if not (ours and theirs):
        return False
    return ours == theirs or (is_cut and theirs.startswith(ours)) or (within and theirs in ours)


def _stems(text: str) -> set[str]:
    return {word[:4] for word in _words(text) if len(word) > 3 or not word.isascii()}


def _words(text: str) -> list[str]:
    """Where words are not set apart, two characters count as one."""
    return re.findall(r"[\u3040-\u9fff]{1,2}|[^\W_]+", text.lower())
