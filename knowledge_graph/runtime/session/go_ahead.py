"""Whether the user, whose agent was just denied a call, allows it this once. In doubt, no."""

from knowledge_graph.runtime.session import signals

# Enough anywhere in a statement.
_ONE_OFF = (
    *("go ahead this time", "go ahead this once", "go ahead anyway", "just this once"),
    *("do it anyway", "run it anyway", "edit it anyway", "allow it once", "allow it this time"),
    *("ok this time", "okay this time", "fine this time", "make an exception"),
    *("这次可以", "这次允许", "这次放行", "就这一次", "破例", "下不为例"),
)
# Enough only as all that is said: "go ahead and use pnpm" allows nothing.
_BARE = ("go ahead", "allow it", "allow once", "i allow it", "override", "允许", "放行")
_COURTESIES = ("yes", "yeah", "yep", "ok", "okay", "sure", "please", "fine", "好", "好的")
_DOUBTS = ("not", "no", "never", "dont", "if", "unless", "instead", "say", "said", "reply")
_DOUBT_MARKS = ("n't", "不", "别", "如果")
_SENTENCES = str.maketrans(dict.fromkeys(".!;。！；", "\n") | {"?": "?\n", "？": "?\n", "’": "'"})
_PAUSES = str.maketrans(dict.fromkeys(",:，：、—", " "))


def is_given(prompt: str) -> bool:
    # The denial shows the phrase in quotes, and the user may copy those too.
    own = signals.unquoted(signals.own_words(prompt.strip().strip('"“”'))).lower()
    sentences = own.translate(_SENTENCES).translate(_PAUSES).split("\n")
    said = [word for sentence in sentences for word in sentence.split()]
    if " ".join(word for word in said if word not in _COURTESIES) in _BARE:
        return True
    return any(_allows(" ".join(sentence.split())) for sentence in sentences)


def _allows(sentence: str) -> bool:
    for phrase in _ONE_OFF:
        if phrase in sentence and not sentence.endswith(("?", "吗")):
            rest = sentence.replace(phrase, " ")
            has_doubt = any(word in _DOUBTS for word in rest.split())
            return not (has_doubt or any(mark in rest for mark in _DOUBT_MARKS))
    return False
