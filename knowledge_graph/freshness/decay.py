"""What was observed in the sessions that were given each rule. None of it shows a cause."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypedDict

from knowledge_graph.core import index
from knowledge_graph.core.phrases import counted
from knowledge_graph.entries import past
from knowledge_graph.entries.model import Entry
from knowledge_graph.eventlog import folded
from knowledge_graph.freshness import states
from knowledge_graph.freshness.states import Freshness
from knowledge_graph.mining import failures, history
from knowledge_graph.runtime import events
from knowledge_graph.runtime.project import Project, lineage

VERDICTS = ("stale", "ineffective", "effective", "too-little-evidence")
MIN_SESSIONS = 3
TOLERATED_SHARE = 0.2

_QUOTED = re.compile(r'`([^`]{6,})`|"([^"]{12,})"')


class Judged(states.FreshnessJson):
    verdict: str
    observation: str
    sessions: dict[str, int]


class Report(TypedDict):
    rules: list[Judged]
    counts: dict[str, int]  # by verdict


@dataclass
class Observed:
    """The sessions in which each thing happened, after they were given the rule."""

    rule: Entry
    since: float  # when it got its present wording
    given: set[str] = field(default_factory=set)
    worked: set[str] = field(default_factory=set)
    recurred: set[str] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)  # in its module, in any way

    def follow(self, event: events.Event, session: str) -> None:
        is_inside = self.rule.module in lineage(event["p"] or ".")
        if event["e"] in events.WRITES and is_inside:
            self.worked.add(session)
        elif event["e"] == events.FAILED and is_inside:
            self.failed.add(session)
        elif event["e"] == events.DENIED and event.get("rule") == self.rule.id:
            self.worked.add(session)  # Its check held, which is no failure.
        if (is_inside or not event["p"] or self._has_signature) and self._is_its_failure(event):
            self.worked.add(session)
            self.recurred.add(session)

    @property
    def _has_signature(self) -> bool:
        return "failure" in self.rule.meta

    def _is_its_failure(self, event: events.Event) -> bool:
        if event["e"] != events.FAILED:
            return event["e"] == events.REPEATED and event.get("rule") == self.rule.id
        error = str(event.get("err", ""))
        if self._has_signature:
            return failures.signature(error) == self.rule.meta["failure"]
        # A traceback names files and functions whatever went wrong, so only a message counts.
        quoted = ("".join(each) for each in _QUOTED.findall(self.rule.text))
        return any(text in error for text in quoted if " " in text or text.endswith("Error"))


def report(project: Project) -> Report:
    """Every admitted rule of ours with its verdict, those that need attention first."""
    fresh = states.of_project(project)
    observed = _unobserved(project, [each.rule for each in fresh])
    _observe(observed, folded.outcomes(project) if fresh else ())
    rules = [_judged(each, seen) for each, seen in zip(fresh, observed, strict=True)]
    tally = Counter(rule["verdict"] for rule in rules)
    return {
        "rules": sorted(rules, key=lambda rule: VERDICTS.index(rule["verdict"])),
        "counts": {verdict: tally[verdict] for verdict in VERDICTS},
    }


def _unobserved(project: Project, rules: list[Entry]) -> list[Observed]:
    with index.current(project, history.PART) as db:
        steps = [*past.committed(project, db), *past.local(project)] if rules else []
    first = {(step.id, step.text): step.time for step in sorted(steps, key=lambda s: -s.time)}
    return [
        Observed(rule, first.get((rule.id, rule.text)) or os.path.getmtime(project.path(rule.path)))
        for rule in rules
    ]


def _observe(observed: list[Observed], log: Iterable[events.Event]) -> None:
    by_id, by_path = defaultdict(list), defaultdict(list)
    for each in observed:
        by_id[each.rule.id, each.rule.digest].append(each)
        by_path[each.rule.path].append(each)
    told: dict[str, list[Observed]] = defaultdict(list)  # by session
    for event in log:
        kind, session, given = event["e"], str(event.get("s")), []
        if kind == events.DELIVERED and isinstance(ids := event.get("ids"), dict):
            given = [each for name in ids for each in by_id.get((name, str(ids[name])), ())]
        elif kind == events.LOADED:  # Hooks do not repeat what the host has loaded.
            given = [each for each in by_path.get(event["p"], ()) if event["t"] >= each.since]
        elif kind != events.READ:
            for each in told[session]:
                each.follow(event, session)
        for each in given:
            told[session] += [each] * (session not in each.given)
            each.given.add(session)


def _judged(fresh: Freshness, seen: Observed) -> Judged:
    verdict, observation = _verdict(seen)
    if fresh.state == "stale":
        verdict, observation = "stale", fresh.reason
    sessions = {
        name: len(getattr(seen, name)) for name in ("given", "worked", "recurred", "failed")
    }
    return {**fresh.as_json(), "verdict": verdict, "observation": observation, "sessions": sessions}


def _verdict(seen: Observed) -> tuple[str, str]:
    worked = f"{counted(len(seen.worked), 'session')} that had the rule and worked there"
    if len(seen.recurred) > TOLERATED_SHARE * len(seen.worked):
        return "ineffective", f"its failure came back in {len(seen.recurred)} of {worked}"
    # Where we do not know its failure, any failure in its module may have been that.
    is_known = not {"failure", "enforce"}.isdisjoint(seen.rule.meta)
    bad = len(seen.recurred if is_known else seen.worked & (seen.failed | seen.recurred))
    what = "its failure" if is_known else "a failure"
    told = f"{what} followed in {bad or 'none'} of {worked}"
    if len(seen.worked) >= MIN_SESSIONS and bad <= TOLERATED_SHARE * len(seen.worked):
        return "effective", told
    unused = "no session has edited its module since" if seen.given else "not given to any session"
    return "too-little-evidence", told if seen.worked else unused
