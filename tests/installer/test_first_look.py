import threading

from knowledge_graph.installer import learning
from knowledge_graph.runtime.upkeep import background
from knowledge_graph.tasks import refresh
from tests.installer.support import give_history


def test_it_ends_with_what_it_learned_and_what_to_do(project):
    give_history(project)
    output = project.run("install").stdout
    assert "Learned from 21 commits" in output
    assert "10 of 10 times  api/routes.py → auth/login.py" in output
    assert "Found 1 rule in 1 file" in output and "kg init" in output
    assert len(output.splitlines()) < 24


def test_it_counts_the_rules_that_status_counts(project):
    skill = "---\nname: release\ndescription: Cut a release\n---\n- Never tag twice.\n- Push it.\n"
    files = {"AGENTS.md": "- Never use tabs.\n", ".agents/skills/release/SKILL.md": skill}
    project.commit("Add a guide and a skill", files)
    assert "Found 1 rule in 1 file (1 prohibition)" in project.run("install").stdout
    assert project.json("status")["rules"] == 1


def test_init_writes_rules_and_leaves_the_install_current(project):
    give_history(project)
    written = project.json("install", "--init")["init"]
    assert written["nodes"] and all(map(project.exists, written["nodes"]))
    assert project.json("install")["changes"] == []


def test_a_long_history_is_handed_to_the_background(project, monkeypatch):
    released, started = threading.Event(), []
    monkeypatch.delenv("KG_BACKGROUND_REFRESH")
    monkeypatch.setattr(learning, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(refresh, "refresh", lambda *_: released.wait())
    monkeypatch.setattr(background, "start", lambda project: started.append(project.root))
    give_history(project)
    output = project.run("install").stdout
    assert started == [str(project.root)]
    with monkeypatch.context() as patch:
        patch.setattr(learning, "_FEW_COMMITS", 20)
        too_long = project.run("install", "--init").stdout
    assert "Wrote" not in too_long and "kg init" in too_long
    with_init = project.run("install", "--init").stdout
    released.set()
    assert "Learned from 21 commits" in with_init and "each citing a commit" in with_init
    assert "in the background" in output and "kg init" in output


def test_it_says_that_transcripts_are_read_and_takes_no_for_an_answer(project):
    assert "--no-transcripts" in project.run("install").stdout
    project.run("install", "--no-transcripts")
    assert project.json("install")["transcripts"] is False


def test_a_shallow_clone_installs(project, tmp_path):
    give_history(project)
    output = project.clone(tmp_path / "shallow", "--depth", "1").run("install", "--init").stdout
    assert "Read 1 commit." in output and "Wrote no rules" in output
    assert "git fetch --unshallow" in output


def test_what_is_obvious_is_shown_last(project):
    for _ in range(3):
        project.change("auth/login.py", "api/routes.py")
        for name in ("cart", "tax", "stock") * 2:
            project.change(f"{name}/{name}.py", f"tests/test_{name}.py")
    assert project.json("install")["learned"]["pairs"][0]["path"] == "api/routes.py"


def test_writing_no_rule_leaves_a_way_forward(project):
    for _ in range(3):
        project.change("auth/login.py", "api/routes.py")
    output = project.run("install", "--init").stdout
    assert "Wrote no rules" in output and "/knowledge-graph init" in output


def test_an_upgrade_does_not_repeat_the_welcome_but_a_teammate_gets_it(project):
    give_history(project)
    project.run("install")
    project.write(".claude/skills/knowledge-graph/SKILL.md", "An older release's")
    output = project.run("install").stdout
    assert output.startswith("Upgraded") and "Next" not in output and "transcripts" not in output
    for local in (".knowledge-graph/install.json", ".claude/settings.local.json"):
        (project.root / local).unlink()
    output = project.run("install").stdout
    assert output.startswith("Installed") and "transcripts" in output
