"""The anchors that a rule is written with: when it is admitted, confirmed, or its code moves."""

import re
from collections.abc import Sequence
from dataclasses import replace

from knowledge_graph.entries.model import Entry
from knowledge_graph.freshness import anchors, choosing, following
from knowledge_graph.freshness.anchors import Anchor
from knowledge_graph.freshness.codebase import Codebase
from knowledge_graph.freshness.following import Followed
from knowledge_graph.freshness.outline import last_name


def admitted(code: Codebase, rule: Entry, modules: Sequence[str], old: Entry | None) -> Entry:
    """A revision that only changes a switch vouches for nothing, so a stale rule stays stale."""
    is_given = rule.meta.get(anchors.KEY) != (old and old.meta.get(anchors.KEY))
    given = anchors.of_rule(rule) if is_given else []
    # A file with no digest is only where the rule was said to belong.
    hints = [each.path for each in given if not (each.digest or each.is_folder)]
    if given:
        kept = [] if hints else _present(code, rule)
        return _with(rule, kept or choosing.for_rule(code, rule, modules, hints))
    if old and anchors.of_rule(old) and (old.text, old.evidence) == (rule.text, rule.evidence):
        return rule
    chosen = choosing.for_rule(code, rule, modules)
    is_specific = any(not each.is_folder for each in chosen)
    return _with(rule, chosen if is_specific else _present(code, rule) or chosen)


def confirmed(code: Codebase, rule: Entry, given: Sequence[Anchor]) -> Entry:
    """Anchored to its code as that is now, less whatever is gone."""
    chosen = given or _present(code, rule) or choosing.for_rule(code, rule, [rule.module])
    return _with(replace(rule, text=_renamed(rule.text, following.of_rule(code, rule))), chosen)


def moved(code: Codebase, rule: Entry) -> Entry:
    """With the new names of its code, and the old digests: what has changed stays flagged."""
    followed = following.of_rule(code, rule)
    if all(each.now in (None, each.anchor) for each in followed):
        return rule
    rule = replace(rule, text=_renamed(rule.text, followed))
    return _with(rule, [each.now or each.anchor for each in followed])


def _present(code: Codebase, rule: Entry) -> list[Anchor]:
    found = (each for each in following.of_rule(code, rule) if each.fate != "gone")
    return [following.placed(code, each.now) if each.now else each.anchor for each in found]


def _with(rule: Entry, chosen: Sequence[Anchor]) -> Entry:
    others = {key: value for key, value in rule.meta.items() if key != anchors.KEY}
    return replace(rule, meta=others | ({anchors.KEY: anchors.spelled(chosen)} if chosen else {}))


def _renamed(text: str, followed: Sequence[Followed]) -> str:
    """Only what stands in backticks is surely a name."""

    def respelled(quoted: re.Match[str]) -> str:
        written = quoted[1]
        for old, new in ((each.anchor, each.now) for each in followed if each.now):
            if old.path != new.path and f"/{old.path}".endswith(f"/{written}"):
                if not f"/{new.path}".endswith(f"/{written}"):
                    return f"`{new.path.removeprefix(old.path.removesuffix(written))}`"
            elif old.name != new.name:
                word = rf"(?<![\w$/]){re.escape(last_name(old.name))}(?![\w$/]|\.\w{{1,4}}$)"
                written = re.sub(word, last_name(new.name), written)
        return f"`{written}`"

    return re.sub("`([^`]+)`", respelled, text)
