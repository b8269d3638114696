"""What a handler works with: the facts, the agent's state, and ways to log and to speak."""

from __future__ import annotations

import sys

from knowledge_graph.runtime import events
from knowledge_graph.runtime.project import DATA_FOLDER

from .facts import TOOL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from knowledge_graph.runtime import agentstate
    from knowledge_graph.runtime.knowledge.rules import Rule
    from knowledge_graph.runtime.project import Project

    from .facts import Facts


class Context:
    """`project` is the checkout that the agent works in, which may be a worktree it entered."""

    seen: agentstate.Seen
    tally: agentstate.Tally
    trail: agentstate.Trail
    debts: agentstate.Marks
    lifts: agentstate.Marks

    def __init__(self, project: Project, facts: Facts) -> None:
        inside = facts.cwd != project.root and project.locate(facts.cwd)
        self.project = inside[0] if inside else project
        self.facts = facts
        self._started_in = project
        self.said: list[str] = []
        self.notices: list[str] = []  # Shown to the user, and not to the model.
        self.refusals: list[str] = []  # Reasons to deny the call, or to hold the turn.

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            """The agent's state is loaded on first use, as most hooks before a call need none."""
            self._load_state()
            return object.__getattribute__(self, name)

    def _load_state(self) -> None:
        from knowledge_graph.runtime import agentstate

        session = self.facts.session
        self.seen = agentstate.Seen(self._started_in, session, self.facts.agent)
        self.tally = agentstate.Tally(self._started_in, session)
        self.trail = agentstate.Trail(self.project, session)
        self.debts = agentstate.Marks(self.project, session, "debts")
        self.lifts = agentstate.Marks(self._started_in, session, "lifts")

    def locate(self, path: str) -> tuple[Project, str] | None:
        """The checkout that holds `path` and its name there, unless it is not the project's."""
        found = self.project.locate(path, self.facts.cwd) if path else None
        if found and sys.platform == "darwin":
            from . import letter_case

            found = found[0], letter_case.as_stored(found[0].root, found[1])
        return None if not found or found[1].partition("/")[0] in (".git", DATA_FOLDER) else found

    def event(
        self, kind: str, path: str, checkout: Project | None = None, **more: object
    ) -> events.Event:
        worktree = (checkout or self.project).worktree
        return events.new(kind, path, s=self.facts.session, a=self.facts.agent, w=worktree, **more)

    def log(self, found: list[events.Event]) -> None:
        events.append(self.project, found)
        # A failure is logged for each file that it names, and is still one thing that happened.
        kinds = [event["e"] for event in found if event["e"] in events.WORK]
        self.tally.add(*(kinds[:1] if events.FAILED in kinds else kinds))

    def say(
        self,
        text: str,
        rules: Sequence[Rule] = (),
        path: str = "",
        others: Mapping[str, str] | None = None,
    ) -> None:
        """Send `text` to the model. It holds `rules`, and `others`: entries' digests by id."""
        if not text:
            return
        from knowledge_graph.runtime.text import sections

        text = f"{sections.MARKER} {text}"
        self.said.append(text)
        self.seen.claim([rule_key(rule) for rule in rules])
        ids = {rule.id: rule.digest for rule in rules} | {**(others or {})}
        # Beside rules, a tool's hook says only paths. Looking for secrets could double its time.
        is_clean = self.facts.moment == TOOL and bool(rules) and all(r.is_clean for r in rules)
        self._log_delivery(text, ids, path, is_clean)

    def refuse(self, reasons: list[str], digests: Mapping[str, str], path: str) -> None:
        """Deny the call, or hold the turn, for the rules with these digests by id."""
        self.refusals += reasons
        self._log_delivery("\n".join(reasons), digests, path)

    def _log_delivery(
        self, text: str, ids: Mapping[str, str], path: str, is_clean: bool = False
    ) -> None:
        from knowledge_graph.runtime.session import delivered_texts
        from knowledge_graph.runtime.text import tokens

        key = delivered_texts.keep(self.project, self.facts.session, text, is_clean)
        size, via = tokens.estimate(text), self.facts.moment
        self.log([self.event(events.DELIVERED, path, ids=ids, tokens=size, via=via, key=key)])

    def lacks(self, rule: Rule) -> bool:
        """Whether the agent has had this version of the rule neither from us nor from the host.

        It lacks none from a node that the user told the host to leave out.
        """
        keys = (rule_key(rule), ("node", rule.path), ("known", rule.id))
        is_new = not any(key in self.seen for key in keys)
        return is_new and not self.facts.host_excludes(self.project, rule.path)

    def reply(self) -> str:
        return self.facts.reply(*map("\n".join, (self.said, self.notices, self.refusals)))


def rule_key(rule: Rule) -> tuple[str, ...]:
    return ("rule", rule.id, rule.digest)
