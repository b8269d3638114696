"""What an agent is told when it first touches a module."""

from __future__ import annotations

import os

from knowledge_graph.runtime import events, filekinds, lookup
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.prediction import predict, predict_evidence
from knowledge_graph.runtime.project import ROOT_MODULE, lineage, module_of
from knowledge_graph.runtime.text.sections import Section

from . import glob_rules, host_loads, rule_files, rule_lists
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
_RECENT_BYTES = 32_000
# Unasked, a guess has to be right four times out of five on average.
_SURE = 0.75


def speak(context: Context, touches: list[Touch]) -> None:
    checkout = touches[0][1]
    db = lookup.open_index(checkout)
    # Until the first refresh has ended, the module stays new and a later touch is told.
    if not db or not lookup.has_part(db, rules.PART_NAME):
        return
    touched = [path for _, _, path in touches]
    won = context.seen.claim([("entered", module_of(path)) for path in touched])
    paths = [path for path in touched if ("entered", module_of(path)) in won]
    context.seen.claim([("file", path) for path in touched])
    if paths:
        parts = _on_entering(context, checkout, db, paths)
    else:
        parts = _on_another_file(context, checkout, db, touched)
    rule_lists.say(context, parts, BUDGET, (paths or touched)[0])
    glob_rules.give(context, checkout, db, touched)
    # A module is settled once no rule waits for one of its files, and then costs no look-up.
    modules = dict.fromkeys(map(module_of, touched))
    settled = [module for module in modules if not _mined(context, checkout, db, module)]
    settled = [module for module in settled if not glob_rules.wait_in(context, db, module)]
    context.seen.claim([("module", module) for module in settled])
    db.close()


def _on_entering(
    context: Context, checkout: Project, db: Connection, paths: list[str]
) -> list[Section]:
    above = list(dict.fromkeys(module for path in paths for module in lineage(module_of(path))))
    nodes = host_loads.unloaded(context, checkout, db, above)
    likely = predict.predict(checkout, db, paths, only_confident=True)
    subject = paths[0] if len(paths) == 1 else "these files"

    own = rules.prohibitions(checkout, db, [module for module in nodes if nodes[module]])
    sources = {f"Prohibitions that apply to {subject}:": _concerning(checkout, own, paths)}
    sources |= _related(checkout, db, subject, above, likely)
    nearest = next((module for module in nodes if module != ROOT_MODULE), "")
    rest = {
        module: _concerning(checkout, rules.of_modules(checkout, db, [module]), paths)
        for module, unloaded in nodes.items()
        if module != ROOT_MODULE and unloaded
        if module == nearest
        or any(map(rules.is_local, unloaded))
        or not any(("pointer", node) in context.seen for node in unloaded)
    }
    parts = [*_prohibitions(context, sources), *_other_rules(context, nearest, rest)]
    told = "\n".join(line for part in parts for line in part.lines)
    companions = [
        each
        for each in likely["files"]
        if _is_worth_naming(each, paths) and not _is_named(each["path"], nearest, told)
    ]
    return [*parts, _companions(context, checkout, subject, companions)]


def _on_another_file(
    context: Context, checkout: Project, db: Connection, paths: list[str]
) -> list[Section]:
    waiting = _mined(context, checkout, db, module_of(paths[0]))
    return [rule_lists.RuleList(f"Rules for {paths[0]}:", _concerning(checkout, waiting, paths))]


def _mined(context: Context, checkout: Project, db: Connection, module: str) -> list[Rule]:
    """The module's rules from history that the agent lacks."""
    if all(("node", node) in context.seen for node in rules.nodes_of(db, module)):
        return []
    found = rules.of_modules(checkout, db, [module])
    return [rule for rule in found if rule.origin == "history" and context.lacks(rule)]


def _concerning(checkout: Project, found: list[Rule], paths: list[str]) -> list[Rule]:
    """A mined rule is about the files that it names. A person's may name one to warn others off."""
    return [rule for rule in found if rule.origin != "history" or _is_about(checkout, rule, paths)]


def _is_about(checkout: Project, rule: Rule, paths: list[str]) -> bool:
    files = rule_files.of(checkout, rule)
    return not files or not files.isdisjoint(paths)


def _related(
    checkout: Project,
    db: Connection,
    subject: str,
    above: list[str],
    likely: dict[str, list[predict.Prediction]],
) -> dict[str, list[Rule]]:
    """Titles, each with a neighbour's prohibitions: of the whole module, or of a companion file."""
    sources = {}
    companions = [each["path"] for each in likely["files"]]
    related = [each["path"] for each in likely["modules"] if each["confidence"] >= _SURE]
    for neighbour in [module for module in related if module not in above][:_MAX_RELATED]:
        modules = [module for module in lineage(neighbour) if module not in above]
        found = rules.prohibitions(checkout, db, modules)
        title = f"{neighbour}/ often changes with {subject}. Prohibitions there:"
        sources[title] = [rule for rule in found if _is_about(checkout, rule, companions)]
    return sources


def _prohibitions(context: Context, sources: dict[str, list[Rule]]) -> list[Section]:
    parts: list[Section] = []
    listed: set[tuple[str, ...]] = set()
    for title, found in sources.items():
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
        short, long = rule_lists.apart_from_long_prose(new)
        long_prose += long
        if module == nearest:
            quoted = short
        else:  # No host loads these, and there is no file to point to.
            quoted += [rule for rule in new if rules.is_local(rule.path)]
    unread = context.seen.claim(("pointer", rule.path) for rule in long_prose)
    return [
        Section("Read before changing anything here:", [path for _, path in unread], share=2),
        rule_lists.RuleList(f"Rules for {nearest}/:", quoted, share=1),
    ]


def _is_worth_naming(companion: predict.Prediction, paths: list[str]) -> bool:
    """Every agent knows that a file goes with its own test, and what manifests are for."""
    other = companion["path"]
    is_own_test = any(_is_test_of(other, path) or _is_test_of(path, other) for path in paths)
    is_packaging = filekinds.is_manifest(other) or filekinds.is_lock_file(other)
    # A lock file follows a change, and causes none.
    is_follower = all(map(filekinds.is_lock_file, paths))
    return companion["confidence"] >= _SURE and not (is_own_test or is_packaging or is_follower)


def _is_test_of(test: str, code: str) -> bool:
    """As `test_image_tool.py` is of `image.py`."""
    is_pair = filekinds.is_test(test) and not filekinds.is_test(code)
    return is_pair and filekinds.stem(code) in filekinds.stem(test)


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
    if evidence:
        # Only the first file of each module was claimed.
        asker = (context.facts.session, context.facts.agent)
        for event in events.recent(checkout, _RECENT_BYTES):
            if event["e"] in events.WORK and (event.get("s"), event.get("a", "")) == asker:
                evidence.pop(event["p"], None)
    new = context.seen.claim([("file", path) for path in list(evidence)[:_MAX_COMPANIONS]])
    lines = [f"{path}: {evidence[path]}" for _, path in new]
    return Section(f"If you change {subject}, these often change too:", lines)
