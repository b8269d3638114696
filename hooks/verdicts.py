"""What happens when a check fires: the call is denied, or the agent is told the rule once."""

from knowledge_graph.runtime import events
from knowledge_graph.runtime.guard import checks
from knowledge_graph.runtime.guard.checks import Check
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text.sections import MARKER

from . import lifting
from .context import Context

_MOST_RULES = 3
_HOW_TO_LIFT = (
    "The rule is enforced, so nothing was {done}. Do what it says instead, and do not work around "
    'it. Only the user can lift it: once by replying "go ahead this time", or for good with '
    "`{ending}`."
)


class Breach:
    """`deed` is what the call would do, as a sentence's subject. A command's `path` is empty."""

    def __init__(self, checkout: Project, check: Check, path: str, deed: str) -> None:
        self.checkout = checkout
        self.check = check
        self.path = path
        self.deed = deed

    def __str__(self) -> str:
        return f"{self.deed} breaks rule {self.check.id}: {self.check.text}"


def give(context: Context, breaches: list[Breach]) -> None:
    first: dict[str, Breach] = {}
    for each in breaches:
        if not lifting.has_opened(context, each.check, each.path):
            first.setdefault(each.check.id, each)
    standing = [each for each in first.values() if checks.stands(each.checkout, each.check)]
    enforced = [each for each in standing if each.check.is_enforced]
    if denied := [each for each in enforced if not lifting.allows(context, each.check)]:
        _deny(context, denied)
        return
    for each in enforced:
        lifting.use(context, each.check, each.path)
    for each in [each for each in standing if not each.check.is_enforced][:_MOST_RULES]:
        tell(context, each.check, str(each), each.path)


def tell(context: Context, check: Check, text: str, path: str) -> None:
    """Once per context, though the agent may have had the rule before: now is when it matters."""
    if context.seen.claim([("check", check.id, check.text)]):
        context.say(text, path=path, others={check.id: check.digest})
        context.log([context.event(events.TOLD, path, rule=check.id)])


def _deny(context: Context, denied: list[Breach]) -> None:
    done = "run" if context.facts.command else "written"
    named = denied[:_MOST_RULES]
    reasons = [f"{MARKER} {each}" for each in named]
    reasons.append(_HOW_TO_LIFT.format(done=done, ending=_ending(denied[0].check)))
    context.refuse(reasons, {each.check.id: each.check.digest for each in named}, denied[0].path)
    context.log([context.event(events.DENIED, each.path, rule=each.check.id) for each in denied])
    for each in denied:
        lifting.note_denial(context, each.check)


def _ending(check: Check) -> str:
    """The command that ends a denial for good."""
    if "of" in check.meta:
        return f"kg enforce {check.id} --remove"
    return f"kg withdraw {check.id}" + ("" if rules.is_local(check.path) else " --reason WHY")
