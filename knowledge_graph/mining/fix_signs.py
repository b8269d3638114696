"""The signs that a commit corrects behaviour, and those that it does something else.

Each function gives points. `subjects.is_fix` adds them up, and wants ENOUGH.
"""

import re
from collections.abc import Sequence

from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.guard import fingerprints
from knowledge_graph.runtime.guard.hunks import Hunk

ENOUGH = 2

_BODY_LENGTH = 10_000
# A fault is told first. Further down, any long text has such words.
_OPENING = 600
_SMALL_CHANGE = 15
_PATCH, _MODEST, _LARGE = 10, 40, 60  # lines
_ONE_ENTRY = 8  # lines; a release adds more


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These four are for a subject in lower case.
TICKET = re.compile(r"^(?:[\[(]?(?:(?!cve|bug|defect)[a-z][a-z\d]+-|#)\d+[\])]?[\s:,|-]*)+")
AREA = re.compile(r"^(?:\[[^\]]{1,30}\]:? ?|[\w./,()!+-]{1,40}: )+")
FIX_TYPE = re.compile(r"\W*(?:bug|(?:bug|hot)?fix)\s*[(:!\]]")
NO_BUG = re.compile(
    r"^\W*(?:docs?|tests?|style|chore|ci|build(?=\()|feat|feature|refactor|perf)\s*[(:!\]]"
    r"|^(?:docs?|tests?|ci)/\S+:|^\S+: (?:refactor|clean-?up|cosmetics?):"
    r"|^(?:📝|✨|🎨|♻|✅|⚡|💚|🚨|✏|:(?:memo|sparkles|art|recycle|zap|green_heart|pencil2):)"
    r"|\bfix\w*\W+(?:\w+\W+){0,2}?(?:typos?|spelling|grammar|wording|lint\w*|clippy|mypy|flake8"
    r"|formatting|style|indent\w*|white ?space|comments?|docs?|docstrings?|document\w+ion|warnings?"
    r"|tests?|ci|examples?|typing|type (?:hints?|errors?)|annotations?|findings?)"
    r"(?: issues?| errors?)?\W*(?:$|in\b|on\b|and\b|for\b|\(?#)"
    r"|\b(?:fix|correct)\w* (?:\S+ ){0,2}(?:docs|docstrings?|document\w+ion|warnings?|codespell"
    r"|pep ?8|mypy|pyright|eslint)\b"
    r"|\bfix.* in (?:\S+ ){0,2}(?:docs|docstrings?|comments?)\W*(?:\d+\))?$"
    r"|^fix\w* (?:(?:an?|the|broken|failing) )+(?:tests?|links)\b|\bclippy\b|^tidy-?up:"
    r"|\(deps\)|\btypos?\b|\bcompiler warnings?\b|\bflak(?:y|iness)\b|错别字|опечат|tippfehler"
)

_SAYS_FIX = re.compile(
    r"\b(?:(?:bug|hot|quick)?fix(?:e[sd]|ing)?|bugs?|revert(?:s|ed)?|regression|cve-\d+|defect"
    r"|prevent(?:s|ed)?|guard against|unbreak|repair(?:s|ed)?|work-?around|(?:^|to )work around"
    r"|merge commit from fork"  # GitHub's subject for the fix of a security advisory
    # Spanish, Portuguese, French, Italian, German, Dutch, Polish, Turkish, Russian and others
    r"|arregl\w+|corr[ei]g\w+|correcci[oó]n|corre[cç][aã]o|consert\w+|soluciona\w*|correctif"
    r"|r[ée]par(?:e|é|er|ation)|corrett[oa]|correzione|risolt[oa]|beh[eo]b\w+|fehler\w*|gefixt"
    r"|korrigiert?|opgelost|napraw\w+|popraw(?:ka|iono)|oprav[ae]\w*|düzelt\w+|perbaik\w+|sửa"
    r"|исправ\w+|(?:по)?фикс(?:ил\w*|ы)?|почин\w+|виправ\w+)\b"
    r"|修复|修復|修正|回滚|解决|不具合|バグ|버그|(?:오류|에러|문제) ?(?:수정|해결)"
    r"|🐛|🚑|🩹|🔒|⏪|:(?:ambulance|adhesive_bandage|lock|rewind):"
)
_FAULTS = _set(
    "crash crashes crashed crashing segfault segfaults leak leaks leaked leaking panic panics"
    " deadlock deadlocks hang hangs hanging overflow overflows underflow race racy vulnerability"
    " corrupt corrupted corruption uninitialized uninitialised unsound wrong wrongly incorrect"
    " incorrectly erroneous erroneously mistakenly accidentally broke broken breakage buggy bogus"
    " regressed misbehaving spurious spuriously stuck npe xss"
)
_PUT_RIGHT = _set("properly correctly correct corrected corrects proper")
_CAUTION = _set(
    "don't dont doesn't not never avoid avoids handle handles ensure ensures sure must always"
    " check missing restore respect honor honour preserve reject ignore propagate escape quote"
    " reset stop tolerate invalid failure failures fail fails failed failing forgot even"
    " twice regardless compatibility compatible incompatible undefined"
)
_AFTERTHOUGHTS = _set("again also too")
# Features are described in these words too, but seldom those of a few lines.
_EDGE_CASES = _set(
    "catch catches raise raises throw throws treat only empty null nil none zero close closes safe"
    " safely appropriately ensuring keep skip retain clear force require"
)
_CONDITIONS = _set("when if unless before after during without")
_TROUBLE = _set(
    "bug bugs fix fixes fixed regression fail fails failed failing failure failures problem"
    " problems caused causing causes breaks unexpected unexpectedly forgot missed mistake"
    " traceback workaround invalid infinite properly correctly unfortunately spotted"
)
_FAULT_PHRASE = re.compile(
    r"use.after.free|double.free|null (?:pointer|deref)|out.of.bounds|off.by.one|infinite loop"
    r"|division by zero|undefined behaviou?r|(?:build|compil\w+|link\w*) (?:error|fail)"
    r"|(?:n't|not|no longer|never) (?:work|compile|build)|works? again"
    r"|\b(?:so (?:that )?\w+|to|made? \w+) (?:work|build|compile)s? (?:on|with|in|when)\b"
)
_EXCEPTION = re.compile(r"[a-z]{3}(?:error|exception)\b")
_OTHER_WORK = re.compile(
    r"^(?:add(?:s|ed|ing)?(?! missing)|new|support|implement\w*|introduc\w+|expose|export"
    r"|provide|initial|renam\w+|mov(?:e[sd]?|ing)|extract|split|merge|deprecat\w+|document\w*"
    r"|explain|clarify|updated? tests)\b"
    r"|\b(?:refactor\w*|clean(?:ed)?[- ]?ups?|tidy|simplif\w+|unused|redundant|unnecessary|dead"
    r"|speed(?:s? ?up)?|faster|perf|performance|optimi[sz](?:e[sd]?|ation)|wording|warnings?)\b"
)
_THRIFT = re.compile(
    r"\b(?:allocat|optimi[sz]|faster|speed|perf(?:ormance)?\b|benchmark|overhead|no (?:point|need)"
    r"|pointless|needless|unnecessar|(?:when|where|if) (?:available|possible))"
)
# What goes wrong without the change, told with no word for a fault.
_CONSEQUENCE = re.compile(
    r"\b(?:otherwise|make sure|to avoid|lead(?:s|ing) to|result(?:s|ed|ing) in|previously"
    r"|(?:would|could|might|can) (?:be|have|fail|happen|not|cause))\b"
    r"|(?:^|\. |to |partially )fix(?:e[sd])?\b",
    re.MULTILINE,
)
_REPORT = re.compile(
    r"^(?:bug|reported[- ]by|regression)\b|\bregress\w+ (?:since|from|in|by)\b"
    r"|\bcve-\d|\b(?:reported|pointed out|found) (?:by|that|a|an)\b|^fixes: [0-9a-f]{8}"
    r"|\b(?:this|which|it) (?:should )?(?:fix(?:es)?|solves|cures|corrects)\b",
    re.MULTILINE,
)
_FIXES_ISSUE = re.compile(r"\bfix(?:e[sd])?:? +(?:issue )?(?:\S*#|https?://|gh-|[a-z]+-)\S*\d")
_CLOSES_ISSUE = re.compile(r"\b(?:resolve[sd]?|close[sd]?):? +\S*\d")
_TEMPLATE = re.compile(r"<!--.*?-->|^\s*[-*] \[ \].*?$", re.DOTALL | re.MULTILINE)
# A squashed pull request lists its commits, and those fix the request itself.
_SQUASHED = re.compile(r"^\* .*", re.MULTILINE)
# The words in a flag's or a file's name say nothing of the change.
_WORD = re.compile(r"(?<![\w'/.])(?<!--)[a-z']+(?![\w/]|\.\w)")

_FIX_FRAGMENT = re.compile(r"[./_-](?:bug|bugfix|fix|fixed|security)(?:[./]|$)", re.IGNORECASE)
_FIX_ENTRY = re.compile(r"\W*(?:\w+: )?(?:bug ?)?(?:fix(?:e[sd])?|security)\b", re.IGNORECASE)


def in_title(title: str) -> int:
    """`title` is a subject in lower case, less its ticket key and its area."""
    words = _WORD.findall(title)
    points = 0
    if said := _SAYS_FIX.search(title):
        is_main_verb = not said.start() or title[: said.start()].endswith((" and ", " to "))
        points = 2 * ENOUGH if is_main_verb else ENOUGH + 1
    elif (_FAULTS | _PUT_RIGHT).intersection(words) or _FAULT_PHRASE.search(title):
        points = ENOUGH
    elif (_CAUTION | _AFTERTHOUGHTS).intersection(words) or _EXCEPTION.search(title):
        points = 1 + (not _CONDITIONS.isdisjoint(words))
    if (points and _CLOSES_ISSUE.search(title)) or _REPORT.search(title):
        points += 1
    return points - ENOUGH * bool(_OTHER_WORK.search(title))


def in_body(body: str) -> int:
    text = _TEMPLATE.sub("", body[:_BODY_LENGTH].lower())
    points = ENOUGH * bool(_REPORT.search(text) or _FIXES_ISSUE.search(text))
    prose = _FIXES_ISSUE.sub("", _opening(body))
    words = set(_WORD.findall(prose))
    faults = len(words & _FAULTS) + bool(_FAULT_PHRASE.search(prose))
    hints = len(words & _TROUBLE) + ("follow-up to" in prose) + bool(_EXCEPTION.search(prose))
    return min(points + min(2 * faults + hints, ENOUGH), ENOUGH + 1)


def in_changelog(paths: Sequence[str], changed: Sequence[Hunk]) -> int:
    """An entry that says "fixed", stands under such a heading, or has such a file name."""
    if any(_FIX_FRAGMENT.search(path) and filekinds.is_changelog(path) for path in paths):
        return 2 * ENOUGH
    for hunk in changed:
        if 0 < len(hunk.added) <= _ONE_ENTRY and filekinds.is_changelog(hunk.path):
            headings = [line for line in hunk.around[:3] if line.startswith("#")]
            if any(map(_FIX_ENTRY.match, [*headings[-1:], *hunk.added])):
                return ENOUGH
    return 0


def in_shape(paths: Sequence[str], shipped: Sequence[Hunk]) -> int:
    """For a few lines of code that come with a test, and against a great many."""
    if _size(shipped) > _LARGE:
        return -1
    return int(0 < _size(shipped) <= _SMALL_CHANGE and any(map(filekinds.is_test, paths)))


def in_small_patch(title: str, body: str, shipped: Sequence[Hunk]) -> int:
    """What is a weak sign elsewhere says more of a few lines, unless they only save work."""
    opening = _opening(body)
    is_modest = any(hunk.added for hunk in shipped) and _size(shipped) <= _MODEST
    if not is_modest or _THRIFT.search(f"{title} {opening}"):
        return 0
    points = int(bool(_CONSEQUENCE.search(opening)))
    words = set(_WORD.findall(title))
    if _size(shipped) > _PATCH:
        return points + bool(words & (_EDGE_CASES | _CONDITIONS))
    if words & _CAUTION:
        return points + 1  # `in_title` gave the other.
    return points + bool(words & _EDGE_CASES) + ENOUGH * bool(words & _CONDITIONS)


def only_comments(hunk: Hunk) -> bool:
    return not fingerprints.of_all((*hunk.removed, *hunk.added), hunk.path)


def _opening(body: str) -> str:
    return _SQUASHED.sub("", _TEMPLATE.sub("", body[:_BODY_LENGTH].lower()))[:_OPENING]


def _size(changed: Sequence[Hunk]) -> int:
    return sum(len(hunk.added) + len(hunk.removed) for hunk in changed)
