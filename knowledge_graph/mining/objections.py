"""Whether a revert objects to the change itself, in words that would stop someone redoing it.

Most reverts that give a reason do not: the change has served, gives way to a better one, or upset
a test. What is not clearly an objection is left to `kg why` and `kg evidence`.
"""

import re

from knowledge_graph.mining import revert_messages
from knowledge_graph.mining.revert_messages import Message
from knowledge_graph.runtime.text import tokens

QUOTED_TOKENS = 75

# What went wrong, or what the old code is needed for.
_FAULT = re.compile(
    r"(?i)\b(?:caus(?:e[sd]?|ing)\b|br(?:eak|oke)|regress|fail|crash|leak|hang(?:s|ing)?\b|hung"
    r"|dead ?lock|slow|stall|freez|corrupt|segfault|segmentation|panic|rac(?:e|es|e?y)\b|stale"
    r"|los(?:es|t|s)\b|overflow|un(?:safe|sound|usable|reliable)|insecure|vulnerab|expose[sd]"
    r"|incompatib|confus|clutter|surpris|mislead|prevent(?:s|ed|ing)|result(?:s|ed|ing)? in"
    r"|(?:leads?|led|leading) to|too (?!late)\w+|(?:is|was|are|were) (?:wrong|incorrect)"
    r"|(?:cannot|can't|could(?: not|n't)|(?:could|can) no longer) (?!find|reproduce|remember)"
    r"|(?:does|do|did)(?: not|n't) work|stop(?:s|ped) working|unable to|twice|duplicat"
    r"|(?:the )?wrong (?!approach)\w+|timed? out|time-?outs|out of memory|forever|silently"
    r"|must\b|crucial|essential|intentional|by design|on purpose|deliberate"
    r"|(?:rel(?:y|ies|ied|ying)|depend(?:s|ed|ing)?) (?:up)?on)"
)
# The idea is not given up, or only a part of it is: a ban would say more than the revert does.
_UNSETTLED = re.compile(
    r"(?i)\b(?:(?:next|following|upcoming|previous|parent|follow-?up|separate|later|future)"
    r" (?:commit|patch|pr|cl)\b|part(?:ial)?ly revert|partial revert"
    r"|reverts? (?:a )?(?:part|most|some) of|figured? out|dig (?:deeper|into)|in the meantime"
    r"|(?:again|back) (?:after|once|when|later)|re-?evaluat|revisit|more time|n't (?:\w+ )?yet"
    r"|(?:will|'ll|going to) (?:be )?(?:try|fix|un-?revert|rework|follow)|wait until"
    r"|make (?:this|it) work|(?:version|major) bump"
    r"|(?:patch|non-breaking|point|stable) release|release (?:branch|line|candidate)"
    r"|(?:go|land) in(?:to)? v?\d|(?:needs?|has) to be (?:tested|discussed|reworked|redone))"
)
_PARTIAL = re.compile(r"(?i)\bpart(?:ial(?:ly)?|ly|s? of)\b")
_NO_OBJECTION = re.compile(
    # The change has served, or its work is done elsewhere.
    r"(?i)\b(?:now that|(?:is|are|was|were|been) (?:now |since |already )?(?:fixed|(?:re)?solved)"
    r"|(?:not|n't|no longer|never) (?:be )?(?:needed|necessary|used|required|useful)|no need"
    r"|unnecessary|unneeded|unused|redundant|obsolete|superseded?|dead code"
    r"|better (?:way|solution|fix)"
    # It tells what the change was for, or guesses.
    r"|(?:meant|intended|supposed|introduced|tried|attempted|aimed) to|originally"
    r"|not (?:sure|clear)|unclear|i (?:think|guess|thought|suspect)|(?:my|a) mistake|commit message"
    r"|a breaking change|seems? related"
    # The project's own checks would say so again.
    r"|tests?|testing|testsuite|ci|(?:gh|github) actions?|flak\w+"
    r"|compile[sd]?|borrow checker|lint\w*|warnings?|rebase)\b"
    # It asks, or leads up to a link or a log.
    r"|\blike (?:this|so)\b|\?$|\b(?:with|in|at|see|by|to|of|like|via|e\.g\.):?$"
)
# A sentence with no word of fault may still report one, unless it is talk about the work.
_SHOP_TALK = re.compile(
    r"(?i)\b(?:i|we|us|our|let's|commits?|patch|pr|merged?|revert\w*|releas\w+|upstream|above"
    r"|now|already|instead|any ?more|yet|will|would|should|ought|need\w*|wants?|sense|acceptable"
    r"|no (?:\w+ )?reason|allows? to|fix\w*|workaround|restor\w+|better|improv\w+|simpl\w+"
    r"|clean-?up|thanks|seems?|no more|works again)\b|^(?:use|updates?)\b|:$"
)
# These say that something was wrong, and not what.
_VAGUE = re.compile(
    r"(?:caus|break|broke|regress|fail|issue|problem|error|bug|wrong|incorrect|introduc|revert"
    r"|commit|chang|patch|report|unexpect|unfortunat|apparent|actual|seem|appear|turn|build|thing"
    r"|stuff|some|several|various|multiple|many|other|case|user|people|downstream|follow|least|work"
    r"|because|since|this|that|these|there|they|which|have|been|were|does|just|also|when|with|from"
    r"|more|much|very|lots|found|after|main|master|result|lead|behavio|certain|discuss|describ"
    r"|look|good|idea|ended|being|again|trouble|area|really|random|weird|strange|expect|proper"
    r"|correct|same|previous|attempt|before)(?:[a-z]{0,3}|ally|ately|ions|ures)"
)
_BRIEF = 2  # In a longer message, a sentence with no word of fault is as likely background.


def stated(message: Message) -> str:
    """The words that object, or none."""
    whole = " ".join(revert_messages.sentences(message.body))
    is_partial = _PARTIAL.search(revert_messages.own_words(message.subject))
    if is_partial or revert_messages.is_passing(message) or _UNSETTLED.search(whole):
        return ""
    said = revert_messages.reasons(message)
    telling = [each for each in said if _is_telling(each)]
    if fault := next(filter(_FAULT.search, telling), ""):
        return _passage(fault, said)
    is_plain = bool(telling) and telling[0] == said[0] and not _SHOP_TALK.search(said[0])
    is_report = is_plain and len(said) <= _BRIEF and not _NO_OBJECTION.search(" ".join(said))
    return _passage(said[0], said) if is_report else ""


def _is_telling(sentence: str) -> bool:
    """It names what is harmed or how, which "it caused a regression" does not."""
    text = revert_messages.without_references(sentence)
    words = re.findall(r"[^\W\d_]{4,}|\b[A-Z]{3}\b", text)
    is_specific = any(not _VAGUE.fullmatch(word.lower()) for word in words)
    return is_specific and not _NO_OBJECTION.search(sentence)


def _passage(fault: str, said: list[str]) -> str:
    """With as many of its neighbours as fit: "this leads to a leak" says little alone."""
    start = said.index(fault)
    end = start + 1
    while start > 0 and _is_quotable(said[start - 1 : end]):
        start -= 1
    while end < len(said) and _is_quotable(said[start : end + 1]):
        end += 1
    return " ".join(said[start:end])


def _is_quotable(passage: list[str]) -> bool:
    return all(map(_is_telling, passage)) and tokens.estimate(" ".join(passage)) <= QUOTED_TOKENS
