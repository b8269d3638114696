import pytest

from tests.hooks.support import API_RULE, AUTH_RULE, bash, edit, read, send
from tests.server.support import call


def test_status_counts_what_is_covered_and_what_is_not(taught):
    edit(taught, "other1/notes.py")
    bash(taught, "pytest other1/notes.py", error="AssertionError")
    report = taught.json("status")
    assert (report["nodes"], report["rules"], report["prohibitions"]) == (3, 3, 3)
    assert [each["module"] for each in report["hot_modules"][:2]] == ["api", "auth"]
    assert report["blind_spots"][0] == {
        "module": "other1",
        "commits": 3,
        "edits": 1,
        "failures": 1,
        "node": "",
    }
    assert "other1  3 commits, 1 edit, 1 failure" in taught.run("status").stdout


def test_status_sets_no_share_to_reach_and_keeps_its_keys(taught):
    for shown in (taught.run("status").stdout, call(taught, "kg_status")):
        assert "3 nodes" in shown and "most need no rule" in shown
        assert not any(word in shown.lower() for word in ("%", "cover", "blind"))
    assert taught.json("status")["coverage"]["covered"] == 3  # The root, `api` and `auth`.


def test_status_shows_the_last_event_the_last_fault_and_the_cost(taught):
    assert "Last event  none" in taught.run("status").stdout
    assert API_RULE in read(taught, "auth/login.py")
    send(taught, b"[")
    taught.run("read", "api")
    report = taught.json("status")
    assert report["last_event"]["p"] == "auth/login.py"
    assert report["last_fault"]["where"] == "hook input"
    assert report["injected"]["sessions"] == 1 and report["injected"]["tokens"] > 0


@pytest.mark.parametrize("git", [True, False])
def test_status_in_an_empty_project_says_what_to_do(project, tmp_path, git):
    printed = type(project)(tmp_path / "empty", git=git).run("status").stdout
    assert printed.startswith("0 nodes.") and "`kg install`" in printed


def test_read_takes_a_path_from_the_working_folder(taught):
    assert AUTH_RULE in taught.run("read", "login.py", cwd="auth").stdout


def test_read_leaves_out_a_withdrawn_rule(taught):
    rule = taught.json("query", "raw token")["hits"][0]
    taught.run("withdraw", rule["id"], "--reason", "No longer true")
    assert API_RULE not in taught.run("read", "api").stdout
    assert not taught.json("query", "raw token")["hits"]


@pytest.mark.parametrize("name", ["api-000000", "nowhere/at/all.py"])
def test_read_says_when_a_name_stands_for_nothing(taught, name):
    assert f"{name} does not exist" in taught.run("read", name).stdout
    (taught.root / "CLAUDE.md").unlink()
    assert "`kg query`" in taught.run("read", name, status=1).stderr


def test_a_folder_without_rules_is_an_empty_result_and_no_error(project):
    project.change("auth/login.py")
    assert project.run("read", "auth").stdout.startswith("No node covers auth")
    assert call(project, "kg_read_node", module_path="auth/login.py").startswith("No node covers")


def test_why_lists_the_rules_that_name_a_file_first(project):
    node = "- Use tabs everywhere.\n- Keep `login.py` free of queries.\n"
    project.commit("Start", {"auth/CLAUDE.md": node, "auth/login.py": ""})
    assert [each["line"] for each in project.json("why", "auth/login.py")["entries"]] == [2, 1]


def test_blind_spots_lead_with_code_and_are_listed_once(project):
    for number in range(4):
        project.change("web/package.json", message=f"release: v1.{number}.0")
        project.change("docs/guide.md", *["auth/login.py"] * bool(number))
    report = project.json("status")
    assert [each["module"] for each in report["hot_modules"]] == ["docs", "auth"]
    assert [each["module"] for each in report["blind_spots"]] == ["auth", "docs"]
    assert project.run("status").stdout.count("auth") == 1


def test_events_are_shown_in_words(taught):
    edit(taught, "auth/login.py")
    printed = taught.run("events").stdout
    assert "edited  auth/login.py" in printed and "told    auth/login.py" in printed
    assert " told auth/login.py" in taught.run("status").stdout
