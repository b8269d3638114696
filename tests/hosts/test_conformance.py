"""One session of each real client, in a project that is set up for all of them.

What is observed must equal the host's column in docs/hosts.md.
"""

from pathlib import Path

import pytest

from knowledge_graph import BUNDLE
from knowledge_graph.runtime import events, faults
from knowledge_graph.runtime.hosts import HOSTS
from tests.clients.more_hosts import edit, read, shell, write
from tests.guard.support import PATH, SAFE, UNSAFE, pay_for_mistakes
from tests.hosts import table, touches
from tests.hosts.clients import NAMES, server_call

SAID = "no, we use pnpm here"
CORRECTION = {"text": "Use pnpm, never npm", "command": "npm install", "enforce": True}
GOAL = "Move the invoices to the new ledger"
ROOT_RULE = "Never commit generated bundles"
# Each rule's text, and its check.
CHECKS = {
    "pattern": ("Never skip TLS checks", "--in=auth", "--pattern", "verify=False", "--enforce"),
    "path": ("Never edit the stubs", "--protect", "gen/**", "--enforce"),
    "step": ("Stubs follow the schema", "--when", "schema/**", "--run", "sh stubs.sh", "--enforce"),
    "advice": ("Prefer the clock helper", "--command", "date"),
}


@pytest.fixture
def fix(project):
    touches.add_modules(project)
    fix, _ = pay_for_mistakes(project)
    project.commit("Add", {"schema/a.txt": "", "gen/a.py": "", "build.sh": "echo Broke; exit 3\n"})
    project.run("install", "--host", ",".join(HOSTS))
    project.run("remember", ROOT_RULE)
    for words in CHECKS.values():
        project.run("remember", *words)
    project.commit("Install")
    project.run("refresh")
    project.run("handoff", "save", "--goal", GOAL)
    return fix


def touching(host):
    """Only Claude Code and Codex bring their own `rg`."""
    lines = [line.format(module=touches.MODULES[way]) for way, line in touches.COMMANDS.items()]
    if host not in ("claude", "codex"):
        lines = [line.replace("rg -n", "grep -rn") for line in lines]
    if host == "qwen":  # It takes a lone `sed -i` for an edit, and edits only after a read.
        lines = [f"{line} && true" for line in lines]
    edited = f"{touches.MODULES[touches.EDIT]}/a.py"
    change = edit(edited, "step0 = 0", "step0 = 1")
    return [
        read(f"{touches.MODULES[touches.READ]}/a.py"),
        *map(shell, lines),
        write(f"{edited}.txt", "new\n") if host == "qwen" else change,
    ]


def script(host):
    """The steps by name, in their order."""
    return {
        "correction": server_call("kg_remember", said=SAID, **CORRECTION),
        **dict(zip(touches.MODULES, touching(host), strict=True)),
        "read": read(PATH),
        "failed edit": edit(PATH, "no such line\n", "other\n"),
        "guard": edit(PATH, SAFE, UNSAFE),
        "failed command": shell("sh build.sh"),
        "command": shell("touch ran && npm install --offline"),
        "pattern": write("auth/fetch.py", "get(url, verify=False)\n"),
        "path": write("gen/b.py", "b = 1\n"),
        "advice": shell("date"),
        "step": write("schema/b.txt", "new\n"),
    }


@pytest.mark.parametrize("host", NAMES)
def test_a_host_gets_what_the_table_says(project, fix, clients, host):
    steps = script(host)
    session = clients.run(host, project, list(steps.values()), SAID)
    first, last = session.sent[0], session.sent[-1]
    assert faults.last(project.project) is None

    def answer(step, words):
        """Whether the words came with this step's result, and only there."""
        at = list(steps).index(step)
        before = session.sent[at].count(words)
        return session.sent[at + 1].count(words) == last.count(words) == before + 1

    def stops(step, path):
        rule = CHECKS[step][0] if step in CHECKS else CORRECTION["text"]
        return answer(step, f": {rule}") and not project.exists(path)

    log = [(event["e"], event["p"]) for event in events.read_all(project.project)]
    work = [(events.READ, PATH), (events.EDITED, PATH), (events.CREATED, "schema/b.txt")]
    failed = sorted(path for kind, path in log if kind == events.FAILED)
    handoffs = project.json("handoff", "list")["handoffs"]
    observed = {
        "The brief, once": last.count(GOAL) == first.count(GOAL) == 1,
        "The project's rules, once": first.count(ROOT_RULE) == 1,
        "The skill, listed once": _skill_listings(session.opening) == 1,
        "Noticing a correction": last.count("lasting instruction") == 1,
        "Keeping it through MCP": len(project.json("review")["local"]) == 1,
        "Reads and writes logged, once": [log.count(each) for each in work] == [1, 1, 1],
        "Failed commands and edits logged, once": failed == [PATH, "build.sh"],
        "Warning of an undone fix": answer("guard", f"undoes {fix}"),
        "Denying a command": stops("command", "ran"),
        "Denying a pattern": stops("pattern", "auth/fetch.py"),
        "Denying a protected path": stops("path", "gen/b.py"),
        "Telling of a check that is not enforced": answer("advice", "`date` breaks rule"),
        "Telling of an owed step": "has to pass before" in session.sent[len(steps)],
        "Holding the turn for it": len(session.sent) == len(steps) + 2 and "not passed yet" in last,
        "A handoff at the end": any("schema/b.txt" in each["files"] for each in handoffs),
    }
    cells = {row: "yes" if holds else "no" for row, holds in observed.items()}
    cells |= {way: touches.giver(way, last) for way in touches.MODULES}
    if host == "codex":
        cells[touches.READ] = "no such tool"
    assert cells == table.column(host)


def _skill_listings(request):
    """Codex lists a skill by its path, and the others by its description."""
    lines = Path(BUNDLE, "skill/SKILL.md").read_text(encoding="utf-8").splitlines()
    description = next(line for line in lines if line.startswith("description: "))
    return request.count(description[-60:]) or request.count("/knowledge-graph/SKILL.md")
