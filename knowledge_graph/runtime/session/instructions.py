"""Noticing an instruction that should outlast the task: one detector for hooks and transcripts.

It runs on every prompt, so it matches words and compiles no expression.
"""

from __future__ import annotations

from knowledge_graph.runtime.session import cues, signals
from knowledge_graph.runtime.text import tokens

# How sure a sentence makes us, and of what.
STATED = "stated"  # It holds the instruction.
IMPLIED = "implied"  # It asks to record one, or says that one was broken, and may not hold it.
ORDER = "order"  # A plain order, most likely for this task alone.

_LEAST_TOKENS, _MOST_TOKENS = 2, 70
# Anything longer is mostly pasted, and only its opening is read.
_TYPED_CHARS = 1500
_LINE_CHARS = 400
_BREAKS = ",.:;!—–-，。：；！ "
_CLAUSE_ENDS = str.maketrans(dict.fromkeys(",;:()—–，；：（）", "\n"))
_WIDE_ENDS = str.maketrans({mark: f"{mark}\n" for mark in "。！？"} | {"’": "'"})
_USE = (" use ", " 用", " 使用")
_SUBJECTS = tuple(f"{it}{be} " for it in ("that", "this", "it") for be in ("'s", " is", " was"))


def find(prompt: str, is_reply: bool = True) -> list[tuple[str, str]]:
    """Each kind with its sentence, less the opening words. Only a reply to the agent can object."""
    found = []
    objection: tuple[str, ...] = ()
    for sentence in sentences("\n".join(_own_lines(prompt))):
        if is_reply:
            objection, sentence = _after_objection(sentence, objection)
        if sentence := without_opening(sentence):
            if kind := _kind(sentence, objection):
                found.append((kind, _content(sentence)))
            objection = ()
    return found


def may_be_task(prompt: str) -> bool:
    """Whether all it says is "use X instead of Y", or to stop what is no habit of agents.

    As a session's first words, that is about the program: "Stop retrying failed uploads".
    """
    first, *others = sentences(prompt) or [""]
    words = _spaced(signals.unquoted(without_opening(first)))
    marks = (*cues.LASTING, *cues.LATER, *cues.ABSOLUTE, *cues.ORDERS, *cues.REPEATING)
    is_use = words.startswith(_USE) and _has(words, cues.ALTERNATIVES)
    is_stop = words.startswith(" stop ") and not _has(words, cues.OF_THE_AGENT)
    return (is_use or is_stop) and not (others or _has(words, marks))


def is_noticed(found: list[tuple[str, str]]) -> bool:
    return any(kind != ORDER for kind, _ in found)


def sentences(text: str) -> list[str]:
    """Without the marks of lists and of bold type."""
    text = text.translate(_WIDE_ENDS).replace("**", "")
    found: list[str] = []
    for line in text.split("\n"):
        line = _unlisted(line.strip())
        for mark in ".!?":
            line = line.replace(f"{mark} ", f"{mark}\n")
        line = line.replace("e.g.\n", "e.g. ").replace("i.e.\n", "i.e. ")
        found += filter(None, map(str.strip, line.split("\n")))
    return found


def without_opening(sentence: str) -> str:
    """Less "please", "also" and the like."""
    while opening := _opening(sentence, cues.POLITE):
        sentence = sentence[len(opening) :].lstrip(_BREAKS)
    return sentence


def is_lasting(sentence: str) -> bool:
    """Whether it could be understood, and still hold, in another session."""
    words = _spaced(signals.unquoted(sentence))
    if _is_question(sentence) or _has(words, cues.PASSING):
        return False
    is_vague = len(words.split()) < 6 and words.endswith(cues.POINTING)
    return not is_vague and _LEAST_TOKENS <= tokens.estimate(sentence) <= _MOST_TOKENS


def _kind(sentence: str, objection: tuple[str, ...]) -> str:
    plain = signals.unquoted(sentence)
    words, is_question = _spaced(plain), _is_question(sentence)
    is_request = not is_question or _has(words, cues.REQUESTS)
    if is_request and _asks_to_record(sentence):
        return IMPLIED
    if _has(words, cues.REPEATING):
        return IMPLIED if _content(sentence) == sentence else STATED
    if not is_request or _has(words, cues.PASSING):
        return ""
    if _has(words, cues.LASTING):
        return STATED
    if is_question:
        return ""
    if _is_general(plain, words) or (objection is cues.VERDICTS and _has(words, cues.EXPLAINING)):
        return STATED
    if _opening(words.lstrip(), cues.DIRECTIVES):
        return STATED if objection and is_lasting(sentence) else ORDER
    return ""


def _is_general(sentence: str, words: str) -> bool:
    """Whether it is worded as a rule, and not as a step of the task."""
    clauses = [_spaced(without_opening(clause.strip())) for clause in _clauses(sentence)]
    return (
        _has(words, cues.ABSOLUTE)
        or any(map(_opens_absolutely, clauses))
        or (" ever " in words and _has(words, cues.REFUSING))
        or (_has(words, cues.LATER) and _has(words, cues.ORDERS))
        or words.startswith(cues.LATER_OPENINGS)
        or _gives_alternative(words, clauses)
    )


def _asks_to_record(sentence: str) -> bool:
    """Names of files are often in backticks, so quotations are read too."""
    words = _spaced(sentence.replace("/", " ").replace(".mdc", " cursor rule"))
    names_rules = _has(words, cues.RULE_FILES) and not _has(words, cues.OTHER_RULES)
    return names_rules and _has(words, cues.RECORDING)


def _opens_absolutely(clause: str) -> bool:
    first, second, *_ = (*clause.split(), "", "")
    if first == "stop":
        return second.endswith("ing") and second != "everything"
    if first in ("always", "never"):
        is_past_or_plural = second.endswith(("ed", "s")) and not second.endswith(("eed", "ss"))
        return bool(second) and not is_past_or_plural and f" {second} " not in cues.NO_ORDERS
    return bool(_opening(clause.strip(), cues.ABSOLUTE_OPENINGS + cues.REMEMBERING))


def _gives_alternative(words: str, clauses: list[str]) -> bool:
    """As in "use X, not Y" and "don't do X; use Y"."""
    if words.startswith((" don't ", " do not ")):
        return any(clause.startswith(" use ") for clause in clauses[1:])
    is_use = words.startswith(_USE)
    return is_use and (" not " in words or _has(words, cues.ALTERNATIVES))


def _after_objection(sentence: str, earlier: tuple[str, ...]) -> tuple[tuple[str, ...], str]:
    """The strongest objection so far, as its list of cues, and what follows it."""
    for phrases in (cues.OBJECTIONS, cues.VERDICTS):
        subject = next((s for s in _SUBJECTS if sentence.lower().startswith(s)), "")
        rest = sentence[len(subject) :] if phrases is cues.VERDICTS else sentence
        for opening in (each.strip() for each in phrases):
            after = rest[len(opening) :]
            is_apart = after.lstrip()[:1] in _BREAKS and not after[:2].strip("-").isalpha()
            if rest.lower().startswith(opening) and is_apart:
                earlier = earlier if earlier is cues.VERDICTS else phrases
                sentence = after.lstrip(_BREAKS)
                break
    return earlier, sentence


def _content(sentence: str) -> str:
    """What follows "Remember:" or "I told you", if the sentence opens so."""
    leads = (" remember that ", " remember to ", " remember ", " i told you to ", "记住")
    return sentence[len(_opening(sentence, leads)) :].lstrip(_BREAKS) or sentence


def _own_lines(prompt: str) -> list[str]:
    """In each paragraph, what comes before anything pasted. Only a list may run long."""
    if len(prompt) > _TYPED_CHARS:
        prompt = prompt[:_TYPED_CHARS].partition("\n\n")[0]
    own = []
    for paragraph in "\n\n".join(prompt.replace("\r", "").split("```")[::2]).split("\n\n"):
        lines = [line for line in paragraph.split("\n") if line.strip()]
        for number, line in enumerate(lines):
            is_run_on = number and len(lines) > 3 and _unlisted(line) == line
            if is_run_on or signals.is_pasted(line[:_LINE_CHARS].removeprefix(" ")):
                break
            own.append(line)
    return own


def _unlisted(line: str) -> str:
    mark, _, rest = line.partition(" ")
    is_mark = mark in ("-", "*", "+") or (mark[:-1].isdigit() and mark[-1] in ".)")
    return rest if is_mark else line


def _clauses(sentence: str) -> list[str]:
    return sentence.replace(" - ", "\n").replace(" -- ", "\n").translate(_CLAUSE_ENDS).split("\n")


def _is_question(sentence: str) -> bool:
    return signals.is_question(signals.unquoted(sentence).lower().replace("？", "?"))


def _spaced(text: str) -> str:
    """Lower-case words with one space around each, so that a phrase matches only whole words."""
    if not text.isascii():
        text = "".join(c if c.isalnum() or c.isascii() else " " for c in text)
        seams = zip(text, f"{text[1:]} ", strict=True)
        text = "".join(a + " " * (a.isascii() != b.isascii()) for a, b in seams)
    words = (word.strip("@.,;:!?()[]*`\"'") for word in text.lower().split())
    return f" {' '.join(filter(None, words))} "


def _has(words: str, phrases: tuple[str, ...]) -> bool:
    return any(phrase in words for phrase in phrases)


def _opening(text: str, phrases: tuple[str, ...]) -> str:
    """The phrase that `text` opens with, as a whole word if it is English; else nothing."""
    start = text[:40].lower()
    for phrase in (each.strip() for each in phrases):
        if start.startswith(phrase) and (not phrase.isascii() or start[len(phrase) :][:1] in " ,:"):
            return phrase
    return ""
