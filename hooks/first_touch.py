"""What an agent is told when it first touches a module."""

from __future__ import annotations

import os

from knowledge_graph.runtime import lookup
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.prediction import predict, predict_evidence
from knowledge_graph.runtime.project import ROOT_MODULE, lineage, module_of
from knowledge_graph.runtime.text import tokens
from knowledge_graph.runtime.text.sections import Section

from . import rule_lists
from .context import rule_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from knowledge_graph.runtime.knowledge.rules import Rule
    from knowledge_graph.runtime.project import Project

    from .context import Context

    # An event's kind, the checkout, and the file's name there.
    Touch = tuple[str, Project, str]

BUDGET = 300
_MAX_RELATED = 3
_MAX_COMPANIONS = 3
_PROSE_TOKENS = 120


def speak(context: Context, touches: list[Touch]) -> None:
    checkout = touches[0][1]
    db = lookup.open_index(checkout)
    # Until the first refresh has ended, the module stays new and a later touch is told.
    if not db or not lookup.has_part(db, rules.PART_NAME):
        return
    won = context.seen.claim([("module", module_of(path)) for _, _, path in touches])
    paths = [path for _, _, path in touches if ("module", module_of(path)) in won]
    if not paths:
        return
    above = list(dict.fromkeys(module for path in paths for module in lineage(module_of(path))))
    context.seen.claim([("file", path) for path in paths])
    nodes = _unloaded_nodes(context, checkout, db, above)

    likely = predict.predict(checkout, db, paths, only_confident=True)
    subject = paths[0] if len(paths) == 1 else "these files"
    sources = {f"Prohibitions that apply to {subject}:": [m for m in nodes if nodes[m]]}
    sources |= _related(subject, above, likely["modules"])
    nearest = next((module for module in nodes if module != ROOT_MODULE), "")
    rest = {
        module: rules.of_modules(checkout, db, [module])
        for module, unloaded in nodes.items()
        if module != ROOT_MODULE and unloaded
        if module == nearest
        or any(map(rules.is_local, unloaded))
        or not any(("pointer", node) in context.seen for node in unloaded)
    }
    parts = [*_prohibitions(context, checkout, db, sources), *_other_rules(context, nearest, rest)]
    told = "\n".join(line for part in parts for line in part.lines)
    companions = [each for each in likely["files"] if not _is_named(each["path"], nearest, told)]
    parts.append(_companions(context, checkout, subject, companions))
    db.close()
    rule_lists.say(context, parts, BUDGET, paths[0])


def _unloaded_nodes(
    context: Context, checkout: Project, db: Connection, modules: list[str]
) -> dict[str, list[str]]:
    """For each module that has nodes, those that the agent does not get from the host."""
    nodes = {module: found for module in modules if (found := rules.nodes_of(db, module))}
    # The host reports its own loads only after the turn, which is too late to wait for.
    keys = [("node", node) for found in nodes.values() for node in found]
    context.seen.claim(key for key in keys if context.facts.host_loads(checkout, key[1]))
    return {m: [n for n in found if ("node", n) not in context.seen] for m, found in nodes.items()}


def _related(
    subject: str, above: list[str], likely: list[predict.Prediction]
) -> dict[str, list[str]]:
    """Titles, each with the modules whose prohibitions go under it."""
    sources = {}
    related = [each for each in likely if each["path"] not in above]
    for each in related[:_MAX_RELATED]:
        title = f"{each['path']}/ often changes with {subject}. Prohibitions there:"
        sources[title] = [module for module in lineage(each["path"]) if module != ROOT_MODULE]
    return sources


def _prohibitions(
    context: Context, checkout: Project, db: Connection, sources: dict[str, list[str]]
) -> list[Section]:
    parts: list[Section] = []
    listed: set[tuple[str, ...]] = set()
    for title, modules in sources.items():
        found = rules.prohibitions(checkout, db, modules)
        new = [rule for rule in found if context.lacks(rule) and rule_key(rule) not in listed]
        listed.update(map(rule_key, new))
        parts.append(rule_lists.RuleList(title, new))
    return parts


def _other_rules(context: Context, nearest: str, found: dict[str, list[Rule]]) -> list[Section]:
    """The rest of the nearest node. Long prose opens with an overview, so it is only pointed to.

    That goes for the nodes above too, or a one-line node of ours would hide a hand-written guide.
    """
    quoted: list[Rule] = []
    long_prose: list[Rule] = []
    for module, its_rules in found.items():
        new = [rule for rule in its_rules if rule.section != "prohibition" and context.lacks(rule)]
        prose = [rule for rule in new if rule.origin == "prose"]
        is_long = tokens.estimate("".join(rule.text for rule in prose)) > _PROSE_TOKENS
        if is_long:
            long_prose += prose
        if module == nearest:
            quoted = [rule for rule in new if not (is_long and rule.origin == "prose")]
        else:  # No host loads these, and there is no file to point to.
            quoted += [rule for rule in new if rules.is_local(rule.path)]
    unread = context.seen.claim(("pointer", rule.path) for rule in long_prose)
    return [
        Section("Read before changing anything here:", [path for _, path in unread], share=2),
        rule_lists.RuleList(f"Rules for {nearest}/:", quoted, share=1),
    ]


def _is_named(path: str, module: str, told: str) -> bool:
    """Whether a rule just given has this companion, which it may name from its own module."""
    changing = "".join(line for line in told.splitlines() if line.startswith("When changing"))
    return any(f"`{name}`" in changing for name in (path, path.removeprefix(f"{module}/")))


def _companions(
    context: Context, checkout: Project, subject: str, likely: list[predict.Prediction]
) -> Section:
    evidence = {
        each["path"]: predict_evidence.about(subject, each["evidence"].partition("; ")[0])
        for each in likely
        if os.path.isfile(checkout.path(each["path"]))
    }
    new = context.seen.claim([("file", path) for path in list(evidence)[:_MAX_COMPANIONS]])
    lines = [f"{path}: {evidence[path]}" for _, path in new]
    return Section(f"If you change {subject}, these often change too:", lines)
