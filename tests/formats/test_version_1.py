"""Every later release must read these files, and give the same answers."""

import shutil
import subprocess

import pytest

from benchmarks.claude_writer import ClaudeWriter
from knowledge_graph.core import config, user
from knowledge_graph.eventlog import folded
from tests.hooks.support import bash
from tests.sharing.machines import Machine, bare

RULE, WITHDRAWN, CANDIDATE = "auth-bc6b5b", "auth-18136a", "api-9e0c54"
ERROR = """Traceback (most recent call last):
  File "api/app.py", line 1, in <module>
KeyError: 'port'"""


def best(project, question):
    return project.json("query", question)["hits"][0]


def test_a_rule_keeps_its_id_pattern_and_anchor(old):
    (rule,) = old.json("why", RULE)["entries"]
    assert (rule["text"], rule["section"]) == ("Never compare with == in `verify`", "prohibition")
    assert rule["freshness"]["state"] == "fresh"
    old.write("auth/tokens.py", "def verify(a, b):\n    return a == b\n")
    assert [each["source"] for each in old.json("check", status=1)["findings"]] == [RULE]
    assert old.json("why", RULE)["entries"][0]["freshness"]["state"] == "stale"


def test_an_accepted_finding_stays_accepted(old):
    old.write("auth/extra.py", "same = a == b\n")
    assert old.json("check")["findings"] == []


def test_notes(old):
    listed = {each["id"]: each for each in old.json("note", "list")["notes"]}
    assert listed.keys() == {"token-lifetime-0f1fb8", "diary-0306ee"}
    shared = listed["token-lifetime-0f1fb8"]
    assert (shared["category"], shared["tags"]) == ("decisions", ["auth"])
    assert "Zeppelins are slow." in best(old, "zeppelin")["excerpt"]


def test_a_withdrawal_and_the_decisions_behind_it(old):
    said = old.run("remember", "Keep tokens in cookies", "--in", "auth", status=1).stderr
    assert f"{WITHDRAWN} was withdrawn by dev: Headers are simpler" in said
    (entry,) = old.json("why", WITHDRAWN)["entries"]
    assert [step["action"] for step in entry["history"]] == ["admitted", "withdrawn"]


def test_a_candidate(old):
    assert [each["id"] for each in old.json("review")["candidates"]] == [CANDIDATE]
    old.run("admit", CANDIDATE)
    assert "- Paginate every list (stated)" in old.read("api/CLAUDE.md")


def test_a_link(old):
    links = old.json("graph", "neighbors", "api")["links"]
    (link,) = (each for each in links if each["type"] == "depends_on")
    assert (link["target"], link["reason"]) == ("auth", "It checks tokens")


def test_settings(old):
    settings = config.load(old.project)
    assert (settings["update_threshold"], settings["pack_trust"]) == (30, "listed")
    old.write("third_party/CLAUDE.md", "- Never feed the walrus\n")
    assert old.json("query", "walrus")["hits"] == []


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="packs are verified with ssh-keygen")
def test_a_pack(old):
    assert "Never deploy on a Friday" in best(old, "deploy on Friday")["excerpt"]


def test_events_folded_and_not(old):
    events = [(each["e"], each["p"]) for each in old.json("events")["events"]]
    assert events[:2] == [("f", "api/app.py"), ("w:edit", "api/app.py")]
    failures = folded.latest(old.project, "f")
    assert [each["p"] for each in failures] == ["api/a.py", "api/app.py"]


def test_a_solved_error(old):
    assert "api/app.py (`PORT = 80` → `PORT = 81`)" in bash(old, "pytest", ERROR, session_id="t")


def test_unanswered_questions(old):
    assert "how are invoices numbered" in old.run("status", "--json").stdout


def test_the_install_record(old):
    old.run("install")
    assert not old.exists(".codex")
    old.thaw(old.frozen / "local/install.json", old.places["local"] / "install.json")
    old.run("uninstall")
    assert old.read(".mcp.json") == "{}"


def test_a_handoff(old):
    shown = old.run("handoff", "show", "12fefdc4").stdout
    assert "Rotate the keys" in shown and "Next: the tests" in shown


def test_forgotten_sessions_and_earlier_worktrees(old):
    ClaudeWriter(old.root, "0d1e7c1a-0000-4000-8000-000000000001").prompt("Tune the cache")
    ClaudeWriter(user.data_folder() / "old-worktree", "kept").prompt("Tune the cache")
    assert [hit["session"] for hit in old.json("recall", "cache")["hits"]] == ["kept"]


def test_a_snapshot(old):
    shutil.rmtree(old.places["local"] / "candidates")
    old.run("snapshot", "restore", "20250615-150640")
    assert [each["id"] for each in old.json("review")["candidates"]] == [CANDIDATE]


def test_an_interrupted_change(old):
    journal = user.data_folder() / "journal"
    old.thaw(old.frozen / "journal.json", journal / "committed.json")
    (journal / "staged-0a1b2c3d").mkdir()
    (journal / "staged-0a1b2c3d/0").write_text("Walruses arrive late.\n")
    assert "Walruses arrive late." in best(old, "arrive late")["excerpt"]


def test_sync_knows_its_remote_and_what_both_sides_had(old):
    remote = bare(user.data_folder() / "remote.git")
    stream = (old.frozen / "sync-branch.txt").read_bytes()
    subprocess.run(["git", "-C", remote.root, "fast-import", "--quiet"], input=stream, check=True)
    (user.data_folder() / "notes/notes/diary.md").rename(user.data_folder() / "notes/log.md")
    old.run("sync")
    held = remote.git("ls-tree", "-r", "--name-only", "kg-sync")
    assert held.split() == ["kg-sync.json", "notes/log.md"]


@pytest.mark.parametrize("name", ["export.json", "vault"])
def test_an_export(old, tmp_path, name):
    other = Machine(tmp_path / "other")
    other.commit("Start", {path: old.read(path) for path in ("auth/tokens.py", "api/app.py")})
    other.run("import", old.frozen / name, "--yes")
    assert f'<!-- kg id={RULE} pattern="a == b"' in other.read("auth/CLAUDE.md")
    assert [each["id"] for each in other.json("review")["candidates"]] == [CANDIDATE]
    assert "Tokens last an hour." in other.found("token lifetime")
    assert "Zeppelins are slow." in other.found("zeppelin")
    assert "Headers are simpler" in other.run("why", WITHDRAWN).stdout
    assert "It checks tokens" in other.run("graph", "neighbors", "api", "--json").stdout
