"""The Python API gives what the commands give."""

import pytest

import knowledge_graph as kg


def test_a_rule_is_remembered_found_and_explained(project):
    commit = project.commit("Start", {"auth/login.py": "x = 1\n"})
    opened = kg.open_project(project.root)
    saved = kg.remember(opened, "Never log session tokens", module="auth", evidence=[commit])
    assert "Never log session tokens" in project.read("auth/CLAUDE.md")
    assert kg.query(opened, "session tokens")["hits"][0]["id"] == saved["id"]
    assert kg.why(opened, saved["id"]) == project.json("why", saved["id"])


def test_prediction_and_check_agree_with_the_commands(project):
    for _ in range(5):
        project.change("auth/login.py", "api/routes.py")
    project.run("remember", "Never eval", "--pattern", "eval(")
    project.write("api/new.py", "eval(text)\n")
    opened = kg.open_project(project.root)
    assert kg.predict(opened, "auth/login.py")["files"][0]["path"] == "api/routes.py"
    assert kg.check(opened)["findings"] == project.json("check", status=1)["findings"] != []


def test_bad_input_is_a_user_error(project):
    with pytest.raises(kg.UserError, match="is not a folder"):
        kg.open_project(project.root / "missing")
    with pytest.raises(kg.UserError, match="outside the project"):
        kg.predict(kg.open_project(project.root), "../other.py")
