from concurrent.futures import ThreadPoolExecutor

import pytest

from knowledge_graph.runtime import events
from knowledge_graph.runtime.text import tokens
from tests.hooks.support import API_RULE, AUTH_RULE, ROOT_RULE, bash, edit, fire, read, teach


def test_a_first_read_gives_related_prohibitions_and_companions_once(taught):
    said = read(taught, "auth/login.py")
    assert f"{API_RULE}. [api/CLAUDE.md:2]" in said
    assert "api/routes.py: in 10 of" in said
    assert AUTH_RULE not in said and ROOT_RULE not in said  # Claude Code loads those itself.
    assert read(taught, "auth/login.py") == edit(taught, "auth/login.py") == ""


def test_each_agent_and_session_is_told_for_itself(taught):
    for who in ({}, {"agent_id": "child"}, {"session_id": "other"}):
        assert API_RULE in read(taught, "auth/login.py", **who)


def test_a_node_that_the_host_loaded_is_not_repeated(taught):
    fire(taught, "InstructionsLoaded", file_path=str(taught.root / "api/CLAUDE.md"))
    assert API_RULE not in read(taught, "auth/login.py")


def test_a_node_that_the_agent_printed_is_not_repeated_unless_it_saw_only_part(taught):
    whole = {"stdout": taught.read("api/CLAUDE.md")}
    assert API_RULE not in bash(taught, "cat api/CLAUDE.md | cat", tool_response=whole)
    part = {"tool_response": {"stdout": "# Rules"}, "session_id": "other"}
    assert API_RULE in bash(taught, "cat api/CLAUDE.md | head -1", **part)


def test_a_module_that_the_host_does_not_load_gives_all_its_rules(taught):
    taught.run("remember", "Errors are 401 with a code and a message", "--in", "auth")
    taught.run("refresh")
    said = bash(taught, "sed -i s/a/b/ auth/login.py")
    assert 0 < said.index(AUTH_RULE) < said.index("Errors are 401")


def test_a_companion_that_a_rule_names_from_its_own_folder_is_not_said_twice(project):
    for number in range(10):
        project.change("auth/login.py", "auth/logout.py")
        project.change(f"other{number % 3}/notes.py")
    project.run("init")
    project.run("refresh")
    said = bash(project, "sed -i s/a/b/ auth/login.py")
    assert "Rules for auth/:" in said and said.count("logout.py") == 1


def add_long_prose_and_a_rule(taught, rule_in):
    prose = "".join(f"\nThe part numbered {n} handles one kind of login.\n" for n in range(30))
    taught.write("auth/CLAUDE.md", taught.read("auth/CLAUDE.md") + prose)
    taught.write("auth/deep/a.py", "")
    taught.run("remember", "Errors are 401 with a code and a message", "--in", rule_in)
    taught.run("refresh")


def test_long_prose_is_pointed_to_once_and_not_quoted(taught):
    add_long_prose_and_a_rule(taught, rule_in="auth")
    said = bash(taught, "sed -i s/a/b/ auth/login.py")
    assert "here:\n- auth/CLAUDE.md" in said and AUTH_RULE in said and "Errors are 401" in said
    assert "numbered" not in said
    assert bash(taught, "sed -i s/a/b/ auth/deep/a.py") == ""


def test_a_small_node_does_not_hide_the_long_one_above_it(taught):
    add_long_prose_and_a_rule(taught, rule_in="auth/deep")
    said = bash(taught, "sed -i s/a/b/ auth/deep/a.py")
    assert "here:\n- auth/CLAUDE.md" in said and "Errors are 401" in said
    assert "Read before" not in bash(taught, "sed -i s/a/b/ auth/login.py")


def test_a_rule_deleted_since_the_refresh_is_not_given(taught):
    taught.write("api/CLAUDE.md", "# Rules\n")
    assert API_RULE not in read(taught, "auth/login.py")


def test_a_folder_with_no_node_or_history_gets_silence(taught):
    taught.write("fresh/a.py", "")
    assert read(taught, "fresh/a.py") == edit(taught, "fresh/a.py") == ""


def test_a_module_touched_before_the_first_index_is_told_later(project):
    project.write("auth/login.py", "")
    assert read(project, "auth/login.py") == ""
    assert API_RULE in read(teach(project), "auth/login.py")


def test_history_alone_is_enough_and_an_unknown_folder_is_not_given_the_busiest(taught):
    assert not list(events.read_all(taught.project))
    assert taught.json("predict", "auth/login.py")["modules"][0]["path"] == "api"
    assert taught.json("predict", "nowhere/x.py")["modules"] == []


def test_hundreds_of_rules_stay_within_the_budget_first_ones_first(taught):
    lines = [f"- Never call helper number {n} from a view, whatever happens." for n in range(400)]
    taught.commit("Grow", {"api/CLAUDE.md": "\n".join(lines)})
    taught.run("refresh")
    said = read(taught, "auth/login.py")
    assert 200 < tokens.estimate(said) <= 300
    assert "number 0 " in said and "more" in said and "api/routes.py: in 10 of" in said


def test_at_most_three_related_modules_are_named(project):
    modules = [f"m{number}" for number in range(6)]
    project.commit("Start", {f"{m}/CLAUDE.md": f"- Never block in {m}.\n" for m in modules})
    for _ in range(12):
        project.change(*(f"{module}/code.py" for module in modules))
        project.change("other/code.py")
    project.run("refresh")
    assert read(project, "m0/code.py").count("Never block") == 3


def test_parallel_calls_give_a_rule_once(taught):
    paths = ["auth/login.py", "api/routes.py"] * 3
    with ThreadPoolExecutor(len(paths)) as pool:
        said = "".join(pool.map(lambda path: bash(taught, f"sed -i s/a/b/ {path}"), paths))
    assert (said.count(AUTH_RULE), said.count(API_RULE)) == (1, 1)


@pytest.mark.parametrize("encoding", ["cp1252", "cp932"])
def test_text_survives_any_code_page_and_is_never_escaped_by_hand(taught, encoding):
    rule = r'Never match "编号" with \d+ alone'
    taught.commit("Reword", {"api/CLAUDE.md": f"- {rule}.\n"})
    taught.run("refresh")
    env = {"LC_ALL": "C", "PYTHONIOENCODING": encoding, "PYTHONUTF8": "0"}
    assert rule in read(taught, "auth/login.py", env=env, note="模块 é")


def test_a_companion_that_a_rule_names_is_not_named_again(taught):
    taught.run("init")
    assert edit(taught, "auth/login.py").count("api/routes.py") == 1
