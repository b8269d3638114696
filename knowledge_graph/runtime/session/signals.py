"""What a person typed, and whether it says that work is done or failed. In doubt, neither."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.settings import Settings

COMPLETION = "completion"
FAILURE = "failure"


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_ADDED = (
    r"(?s)<(system[-_]reminder|ide_\w+|[\w-]+-hook|hook_prompt|environment_context)\b[^>]*>"
    r".*?(</\1>|\Z)"
)
_MACHINE_MADE = (
    "<command-",
    "<local-command-",
    "<bash-",
    "<task-notification",
    "<teammate-message",
    "<user_instructions",
    "<user_shell_command",
    "<turn_aborted",
    "<subagent_notification",
    "<skill>",
    "# AGENTS.md instructions",
    "[Request interrupted",
    "Stop hook feedback",
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
)
_MAX_LINE = 400
_LOG_STARTS = (" ", "\t", "$", ">", "[", "{", "#", "E ", "at ")
_LOG_MARKS = _words("Error: ERROR error: error[ WARN INFO DEBUG FAIL Exception Traceback ERR! ::")
_QUOTES = (("`", "`"), ('"', '"'), ("“", "”"), ("「", "」"))
_SENTENCES = str.maketrans(dict.fromkeys(".!。！", "\n") | dict.fromkeys("?？", "?\n") | {"’": "'"})
_CLAUSES = str.maketrans(dict.fromkeys(",;:()，；：、（）—…~～", ","))

_ASKING = _words("what what's whats why how where which who is are does did can could would")
_ASKING_MARKS = _words("吗 是不是 对不对 行不行 是否 有没有 为什么 怎么")
# Before a phrase, these negate it, or make it a condition or a task.
_UNDOING = _words(
    "not no never nothing none nor hardly dont doesnt isnt if when once until unless whether "
    "before sure ensure check verify confirm test see so hope how why what say says "
    "use reuse raise throw return keep"
)
_UNDOING_MARKS = _words("不 没 别 未 如果 要是 假如 等 直到")
_CONTRASTS = _words("but except however though although")
_CONTRAST_MARKS = _words("但 不过 可是")
# What may follow a phrase that has to end its clause.
_TRAILERS = _words(
    "now too then again fine great well perfectly nicely thanks thank you please for to me "
    "here as expected"
)
_PARTICLES = "了啊吧呀啦哈哦嘛呢的 "
# What may precede a Chinese phrase so short that it is also part of other words, as 行了 of 运行了.
_LEADERS = _words("就 样 在 好 我 经 已 这 都 也 那 ok")
_NOUN_PHRASES = _words("handling handler type class format")


def typed(text: str) -> str:
    """The person's own words in a user message; empty if hosts and hooks made all of it."""
    if "<" in text:
        import re

        text = re.sub(_ADDED, "", text)
    text = text.strip()
    return "" if text.startswith(_MACHINE_MADE) else text


def is_typed(prompt: str) -> bool:
    """Stricter, for a hook that would act on it: no slash command, and no opening tag at all."""
    return not prompt.lstrip().startswith(("<", "/", "Caveat:", *_MACHINE_MADE))


def classify(prompt: str, values: Settings) -> str | None:
    """COMPLETION, FAILURE or None, by the phrases and the least length in the settings."""
    given = {FAILURE: values["failure_phrases"], COMPLETION: values["completion_phrases"]}
    phrases = {kind: [each.lower().replace("’", "'") for each in given[kind]] for kind in given}
    text = prompt.strip()
    if len(text) < values["signal_min_length"]:
        return next((k for k in phrases if text.lower().rstrip(".!。！") in phrases[k]), None)
    own = unquoted(own_words(text)).lower().translate(_SENTENCES) if is_typed(text) else ""
    statements = [sentence for sentence in own.split("\n") if not is_question(sentence)]
    clauses = [
        c.strip() for sentence in statements for c in sentence.translate(_CLAUSES).split(",")
    ]
    if any(_says(clause, phrase, FAILURE) for clause in clauses for phrase in phrases[FAILURE]):
        return FAILURE
    if _holds(own.translate(_CLAUSES).replace(",", " "), _CONTRASTS, _CONTRAST_MARKS):
        return None
    is_done = any(_says(c, phrase, COMPLETION) for c in clauses for phrase in phrases[COMPLETION])
    return COMPLETION if is_done else None


def own_words(text: str) -> str:
    """The opening that the user wrote, up to where anything pasted starts."""
    lines = [line for line in text.partition("```")[0].splitlines() if line.strip()]
    own = []
    for line in lines[:1] if len(lines) > 3 else lines:
        if is_pasted(line):
            break
        own.append(line)
    return "\n".join(own)


def unquoted(words: str) -> str:
    for opening, closing in _QUOTES:
        while closing in (rest := words.partition(opening))[2]:
            words = f"{rest[0]} _ {rest[2].partition(closing)[2]}"
    return words


def is_pasted(line: str) -> bool:
    is_dated = line[:2].isdigit() and any(mark in line[:5] for mark in "-:/")
    is_log = line.startswith(_LOG_STARTS) or any(mark in line[:40] for mark in _LOG_MARKS)
    # In "still failing: TypeError: …" the user speaks first.
    lead, colon, _ = line.replace("：", ":").partition(":")
    has_lead = colon and lead.replace(" ", "").replace("'", "").isalpha() and " " in lead.strip()
    speaks_first = has_lead and not any(mark in lead + colon for mark in _LOG_MARKS)
    return len(line) > _MAX_LINE or is_dated or (is_log and not speaks_first)


def is_question(sentence: str) -> bool:
    """`sentence` is in lower case."""
    first = sentence.split()[:1]
    return (
        sentence.endswith("?")
        or _holds("".join(first), _ASKING, ())
        or _holds(sentence, (), _ASKING_MARKS)
    )


def _says(clause: str, phrase: str, kind: str) -> bool:
    before, found, after = clause.partition(phrase)
    if not found or _joins(before, phrase) or _joins(phrase, after):
        return False
    if kind == FAILURE:
        # Neither "no that's wrong" nor "I still see the same error" undoes anything.
        before = before.rpartition("still ")[0] if "still " in before else before
        before = "" if before == "no " else before
    if _holds(before, _UNDOING, _UNDOING_MARKS) or "n't" in before:
        return False
    is_short = len(phrase) <= 2
    if kind == FAILURE and not is_short:
        return not after.lstrip().startswith(_NOUN_PHRASES)
    if kind == COMPLETION and is_short and before.strip() and not before.endswith((*_LEADERS, " ")):
        return False
    rest = [word.strip(_PARTICLES) for word in after.split()]
    # In Chinese a space ends a clause, as a comma would.
    if not phrase.isascii() and after.lstrip(_PARTICLES.strip()).startswith(" "):
        return True
    return all(word in _TRAILERS or not any(map(str.isalnum, word)) for word in rest)


def _joins(left: str, right: str) -> bool:
    """Whether the two meet inside an English word."""
    seam = left[-1:] + right[:1]
    return len(seam) == 2 and seam.isascii() and seam.replace("_", "a").isalnum()


def _holds(text: str, words: tuple[str, ...], marks: tuple[str, ...]) -> bool:
    """English is matched by the word, and Chinese, which has no spaces, anywhere."""
    return any(word in words for word in text.split()) or any(mark in text for mark in marks)
