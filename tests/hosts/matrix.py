"""The sessions that are too many for every run of the tests.

pytest tests/hosts/matrix.py
"""

import json
from itertools import permutations

import pytest

from knowledge_graph.installer import machine
from knowledge_graph.runtime import events, faults
from knowledge_graph.runtime.hosts import HOSTS
from knowledge_graph.runtime.project import LAUNCHER
from tests.clients.more_hosts import call, edit, read, say, shell, write
from tests.guard.support import PATH, SAFE, UNSAFE, pay_for_mistakes
from tests.hosts import touches
from tests.hosts.clients import NAMES, patch_of, server_call

TASK = {"description": "Touch", "prompt": "Look at the first module."}
SUBAGENTS = {
    "copilot": call("task", **TASK, agent_type="general-purpose", name="child", mode="sync"),
    "opencode": call("task", **TASK, subagent_type="general"),
    "qwen": call("agent", **TASK, subagent_type="general-purpose", run_in_background=False),
}


def install(project, hosts=HOSTS):
    project.run("install", "--host", ",".join(hosts))
    project.commit("Install")
    project.run("refresh")


def test_a_correction_made_in_one_host_stops_the_mistake_in_each_of_the_others(project, clients):
    install(project)
    stopped = set()

    def attempt(host, teachers, steps=(), **options):
        mistakes = [shell(f"touch {teacher}.lock") for teacher in teachers]
        sent = clients.run(host, project, [*mistakes, *steps], **options).sent
        for at, teacher in enumerate(teachers):
            denial = f"`touch {teacher}.lock` breaks rule"
            if denial in sent[at + 1] and not project.exists(f"{teacher}.lock"):
                stopped.add((teacher, host))

    for at, host in enumerate(NAMES):
        said = f"no, never create {host}.lock in this project"
        rule = {"text": f"Never create {host}.lock", "command": f"touch {host}.lock"}
        keeping = server_call("kg_remember", said=said, enforce=True, **rule)
        attempt(host, NAMES[:at], [keeping], prompt=said)
    for at, host in enumerate(NAMES[:-1]):
        attempt(host, NAMES[at + 1 :])
    assert stopped == set(permutations(NAMES, 2))
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("state", ["missing", "broken"])
@pytest.mark.parametrize("host", NAMES)
def test_no_call_is_blocked_by_an_installation_that_is(project, clients, host, state):
    project.commit("Start", {"a.py": "a = 1\n"})
    install(project)
    machine.pointer_file().unlink()
    if state == "broken":
        project.write(LAUNCHER, "echo 'out of order' >&2; exit 2\n")
    steps = [read("a.py"), edit("a.py", "a = 1", "a = 2"), write("b.py", "b\n"), shell("touch c")]
    assert "a = 1" in clients.run(host, project, steps).sent[1]
    assert project.read("a.py") == "a = 2\n" and project.exists("b.py") and project.exists("c")


def test_claude_codes_wiring_alone_does_nothing_in_copilot(project, clients):
    project.commit("Start", {"a.py": "a = 1\n"})
    install(project, ["claude"])
    clients.run("copilot", project, [read("a.py"), edit("a.py", "a = 1", "a = 2")])
    assert project.read("a.py") == "a = 2\n" and list(events.read_all(project.project)) == []


@pytest.mark.parametrize("host", SUBAGENTS)
def test_a_subagent_gets_a_rule_that_its_parent_already_had(project, clients, host):
    touches.add_modules(project)
    install(project)
    ways = [touches.READ, "… `cat`"]
    viewed, printed = (f"{touches.MODULES[way]}/a.py" for way in ways)
    steps = [read(viewed), shell(f"cat {printed}")]
    sent = clients.run(host, project, [*steps, SUBAGENTS[host], *steps, say("Seen.")]).sent
    child = sent[5]
    assert TASK["prompt"] in child and "Do the task." not in child
    # It is given the prohibitions of its parent's modules, which its host may then load too.
    assert "hook" in touches.giver(ways[0], child) and touches.giver(ways[1], child) == "hook"
    reads = [e for e in events.read_all(project.project) if e["e"] == events.READ]
    assert len({event["s"] for event in reads}) == 1
    assert [bool(event.get("a")) for event in reads] == [False, False, True, True]


@pytest.mark.parametrize("host", ["copilot", "opencode"])
def test_a_model_that_edits_with_patches_is_warned_and_denied(project, clients, host):
    fix, _ = pay_for_mistakes(project)
    install(project)
    project.run("remember", "Never edit the stubs", "--protect", "gen/**", "--enforce")
    changes = [edit(PATH, SAFE, UNSAFE), write("gen/b.py", "b = 1\n")]
    texts = [f"*** Begin Patch\n{patch_of(each)}*** End Patch\n" for each in changes]
    given = texts if host == "copilot" else [{"patchText": text} for text in texts]
    steps = [{"name": "apply_patch", "args": each} for each in given]
    sent = clients.run(host, project, steps, model="gpt-5.4").sent
    assert f"undoes {fix}" in sent[1] and UNSAFE in project.read(PATH)
    assert "Writing to gen/b.py breaks rule" in sent[2] and not project.exists("gen/b.py")
    assert faults.last(project.project) is None


@pytest.mark.parametrize("host", ["copilot", "gemini", "opencode", "qwen"])
def test_a_host_that_is_installed_alone_loads_a_lone_claude_md_once(project, clients, host):
    touches.add_modules(project)
    project.commit("Guide", {"CLAUDE.md": "Amounts are kept in whole cents.\n"})
    install(project, [host])
    session = clients.run(host, project, [read(f"{touches.MODULES[touches.READ]}/a.py")])
    assert session.sent[-1].count("whole cents") == 1
    assert touches.giver(touches.READ, session.sent[-1]) in ("host", "hook")
    assert "kg_read_node" in json.dumps(json.loads(session.opening)["tools"])
