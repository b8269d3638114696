"""How fresh each rule and each module is."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypedDict, cast, get_args

from knowledge_graph.catalog import rule_index
from knowledge_graph.entries.markup import SUPERSEDED
from knowledge_graph.entries.model import Entry
from knowledge_graph.freshness import anchors, codebase, following
from knowledge_graph.freshness.codebase import Codebase
from knowledge_graph.freshness.following import Followed
from knowledge_graph.runtime.project import Project

# A module is in the first of these states that any of its rules is in.
State = Literal["stale", "unverifiable", "fresh", "unanchored"]

_FATES = {
    "changed": "{now} has changed",
    "gone": "{was} is gone",
    "unseen": "{was} is outside this sparse checkout",
    "moved": "{was} is now {now}",
}


class AnchorJson(TypedDict):
    anchor: str
    fate: following.Fate
    now: str | None


class FreshnessJson(TypedDict):
    id: str
    text: str
    module: str
    path: str
    line: int
    state: State
    reason: str
    anchors: list[AnchorJson]


@dataclass(frozen=True)
class Freshness:
    rule: Entry
    followed: tuple[Followed, ...] = ()
    lost: tuple[str, ...] = ()  # the commits that it cites and this clone lacks

    @property
    def state(self) -> State:
        fates = {each.fate for each in self.followed}
        if fates & {"changed", "gone"}:
            return "stale"
        if self.lost or "unseen" in fates:
            return "unverifiable"
        return "fresh" if fates else "unanchored"

    @property
    def reason(self) -> str:
        """What has happened to its code and its evidence; empty if nothing has."""
        news = [self._told(each) for each in self.followed if each.fate != "same"]
        lost = [f"this clone lacks commit {name}" for name in self.lost if self.state != "stale"]
        return "; ".join([*news, *lost])

    def as_json(self) -> FreshnessJson:
        rule = {key: getattr(self.rule, key) for key in ("id", "text", "module", "path", "line")}
        places = [
            {"anchor": self._label(e.anchor), "fate": e.fate, "now": e.now and self._label(e.now)}
            for e in self.followed
        ]
        found = {"state": self.state, "reason": self.reason, "anchors": places}
        return cast(FreshnessJson, rule | found)

    def _told(self, each: Followed) -> str:
        was, now = self._label(each.anchor), self._label(each.now or each.anchor)
        if each.fate == "gone" and each.anchor.is_folder:
            return f"{was} has no code left"
        return _FATES[each.fate].format(was=was, now=now)

    def _label(self, anchor: anchors.Anchor) -> str:
        return f"{self.rule.module}/" if anchor.path == anchors.OWN_MODULE else anchor.label


def of_project(project: Project) -> list[Freshness]:
    with codebase.opened(project) as code:
        return of_codebase(code)


def of_codebase(code: Codebase) -> list[Freshness]:
    found = [of_rule(code, rule) for rule in our_rules(code)]
    return sorted(found, key=lambda each: get_args(State).index(each.state))


def stale(project: Project) -> list[FreshnessJson]:
    return [each.as_json() for each in of_project(project) if each.state == "stale"]


def our_rules(code: Codebase, node: str = "") -> list[Entry]:
    """Less those that are superseded, as nobody is told them."""
    ours = "status = 'admitted' AND kind = 'rule' AND origin != 'prose' AND ? IN ('', path)"
    return [rule for rule in rule_index.select(code.db, ours, node) if SUPERSEDED not in rule.meta]


def of_rule(code: Codebase, rule: Entry) -> Freshness:
    lost = (name for name in rule.evidence if not code.has_commit(name))
    return Freshness(rule, following.of_rule(code, rule), tuple(lost))


def counts(found: Iterable[Freshness]) -> dict[str, int]:
    tally = Counter(each.state for each in found)
    return {state: tally[state] for state in get_args(State)}
