"""Rules as sections of a message, each with its source."""

from knowledge_graph.runtime.knowledge.rules import Rule, is_local
from knowledge_graph.runtime.text import sections, tokens

from .context import Context, rule_key

_RULE_TOKENS = 70
_PROSE_TOKENS = 120


class RuleList(sections.Section):
    def __init__(self, title: str, rules: list[Rule], share: int = 2) -> None:
        lines = [f"{tokens.shorten(r.text, _RULE_TOKENS)} {source(r)}" for r in rules]
        super().__init__(title, lines, share)
        self.rules = rules


def apart_from_long_prose(rules: list[Rule]) -> tuple[list[Rule], list[Rule]]:
    """Those to quote, and the user's own text if there is too much of it for that."""
    prose = [rule for rule in rules if rule.origin == "prose"]
    if tokens.estimate("".join(rule.text for rule in prose)) <= _PROSE_TOKENS:
        return rules, []
    return [rule for rule in rules if rule.origin != "prose"], prose


def source(rule: Rule) -> str:
    doubt = "; its code has changed since" if rule.is_stale else ""
    place = f"local rule {rule.id}" if is_local(rule.path) else f"{rule.path}:{rule.line}"
    return f"[{place}{doubt}]"


def say(context: Context, parts: list[sections.Section], budget: int, path: str = "") -> None:
    """Deliver as much of `parts` as fits in `budget` tokens."""
    counts = sections.pack(parts, budget - tokens.estimate(sections.MARKER) - 1)
    lists = {i: part for i, part in enumerate(parts) if isinstance(part, RuleList)}
    fitting = [rule for i, part in lists.items() for rule in part.rules[: counts[i]]]
    # The hook of a parallel tool call may have given some of them a moment ago.
    won = context.seen.claim(map(rule_key, fitting))
    lost = [rule for rule in fitting if rule_key(rule) not in won]
    for i, part in lists.items():
        parts[i] = RuleList(part.title, [rule for rule in part.rules if rule not in lost])
        counts[i] -= len(part.lines) - len(parts[i].lines)
    given = [rule for rule in fitting if rule not in lost]
    context.say(sections.render(parts, counts), given, path, sections.digests(parts, counts))
