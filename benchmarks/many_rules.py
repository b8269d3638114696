"""A generated project with 1,000 rules that all start alike, and a month of agents' use."""

import random
import time
from pathlib import Path

from benchmarks import harness, repositories
from benchmarks.claude_writer import ClaudeWriter
from knowledge_graph.lifecycle import entry_actions
from knowledge_graph.runtime import events
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session import delivered_texts
from knowledge_graph.tasks import enforcing

_MODULES = [f"src/part{number}" for number in range(50)]
_COMMITS = 600
_SESSIONS = 100
_DELIVERIES = 2000
_SYLLABLES = ("ka", "lo", "mi", "nu", "po", "ra", "si", "tu")


def make(root: Path) -> dict[str, str]:
    """Returns the address of each view of the dashboard."""
    chance = random.Random(0)
    nodes = {f"{module}/CLAUDE.md": _bullets(chance, 10) for module in _MODULES}
    changes = [
        nodes | {"CLAUDE.md": _bullets(chance, 500), "docs/a.md": "Moor the airship twice.\n"}
    ]
    for number in range(_COMMITS):
        at = chance.randrange(len(_MODULES) - 1)
        changes.append({f"{name}/a.py": f"VERSION = {number}\n" for name in _MODULES[at : at + 2]})
    now = int(time.time())
    repositories.init(root)
    repositories.add(root, (repositories.commit("Change", files, now) for files in changes))
    repositories.check_out(root)
    project = Project(str(root))
    for number in range(20):
        entry_actions.remember(project, f"Propose {_word(chance)}", candidate=True)
        check = {"command": f"tool{number} install"}
        entry_actions.remember(project, f"Never run tool{number}", meta=check, local=True)
    rule = _add_use(project, chance)
    for _ in range(_SESSIONS):
        session = ClaudeWriter(root).prompt("Rename it").reply(_bullets(chance, 20)).session
    harness.measure([*harness.KG, "refresh"], root)
    questions = ("hubs", "bridges", "communities", "islands", "duplicates", "conflicts", "suggest")
    return {
        **{name: name for name in ("recap", "map", "entries", "review", "sessions", "injected")},
        "a module": f"map?module={_MODULES[0]}",
        "an entry": f"entry?id={rule}",
        "a session": f"session?id={session}",
        **{name: f"graph?ask={name}" for name in questions},
        "backtest": "backtest",
        "search": f"search?q={_word(chance)}",
        "a doc": "read?name=docs/a.md:1",
        "why a line": f"why?name={_MODULES[0]}/a.py:1",
    }


def _add_use(project: Project, chance: random.Random) -> str:
    """Returns the id of a rule that was delivered."""
    rules = enforcing.listing(project)["rules"]
    for number in range(_DELIVERIES):
        rule, session = chance.choice(rules), str(number % _SESSIONS)
        key = delivered_texts.keep(project, session, rule["text"])
        given = {"ids": {rule["id"]: rule["digest"]}, "tokens": 20, "via": "tool", "key": key}
        told = events.new(events.TOLD, "", s=session, rule=rule["id"])
        events.append(project, [events.new(events.DELIVERED, "", s=session, **given), told])
    return rule["id"]


def _bullets(chance: random.Random, count: int) -> str:
    lines = []
    for _ in range(count):
        lines.append(
            "- Always use {} for {} in the {}\n".format(*(_word(chance) for _ in range(3)))
        )
    return "".join(lines)


def _word(chance: random.Random) -> str:
    return "".join(chance.choices(_SYLLABLES, k=3))
