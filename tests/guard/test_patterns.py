import random
import re

import pytest

from knowledge_graph.runtime.guard.expressions import Expression
from tests.guard.support import FIXED, PATH, apply, findings, overwrite, pay_for_mistakes, reply

RULE = "Secrets need a constant-time comparison"
PATTERN = "== expected"


def remember(project, *options, status=0, pattern=PATTERN):
    options = ("--in", "auth", "--pattern", pattern, *options)
    return project.run("remember", RULE, *options, status=status).output


def decision(project, path, content):
    given = {"file_path": str(project.root / path), "content": content}
    return reply(project, "PreToolUse", tool_name="Write", tool_input=given)


@pytest.fixture
def fix(project):
    return pay_for_mistakes(project)[0]


def test_a_proven_pattern_is_admitted_with_its_record(project, fix):
    assert "would have fired on 1 of the last 3 commits" in remember(project, "--evidence", fix)
    assert "## Prohibitions" in project.read("auth/CLAUDE.md")


@pytest.mark.parametrize(
    ("pattern", "flaw"),
    [("md5(", "removed no line that matches"), ("expected_token", f"matches, at {PATH}:4")],
)
@pytest.mark.parametrize("how", [(), ("--candidate",)])
def test_a_pattern_that_its_evidence_does_not_prove_is_refused(project, fix, pattern, flaw, how):
    assert flaw in remember(project, "--evidence", fix, *how, pattern=pattern, status=1)
    assert not project.exists("auth/CLAUDE.md")


def test_a_candidate_checks_nothing_until_it_is_admitted(project, fix):
    name = remember(project, "--candidate").split()[1]
    project.write("auth/new.py", "a == expected\n")
    assert findings(project) == []
    assert "would have fired on 1 of" in project.run("admit", name).output
    assert findings(project, status=1) == [("breaks-rule", "auth/new.py", 1)]


def test_it_runs_on_added_lines_in_its_module_and_never_on_nodes(project, fix):
    project.commit("Legacy", {"auth/old.py": "ok = a == expected\nlimit = 1\n"})
    remember(project)
    assert RULE in overwrite(project, "auth/deep/new.py", "ok = b == expected\n")
    assert "breaks" not in apply(project, "auth/old.py", "ok = ", "    ok = ")
    for path in ("api/new.py", "auth/AGENTS.md", ".knowledge/notes/why.md"):
        assert "breaks" not in overwrite(project, path, "ok = c == expected\n")
    assert findings(project, status=1) == [("breaks-rule", "auth/deep/new.py", 1)]


def test_a_pattern_is_literal_unless_it_is_a_regex(project, fix):
    project.write("auth/new.py", "print(x)\nvalue = 'print\\(.+\\)'\n")
    remember(project, "--regex", pattern=r"print\(.+\)")
    assert findings(project, status=1) == [("breaks-rule", "auth/new.py", 1)]
    remember(project, pattern=r"print\(.+\)")
    assert findings(project, status=1) == [("breaks-rule", "auth/new.py", 2)]


@pytest.mark.parametrize("pattern", ["(a+)+$", r"(a)\1", "(?=a)b", "a{999}", "[a", "a*", "a" * 201])
def test_an_expression_that_could_hang_or_is_useless_is_refused(project, fix, pattern):
    assert "pattern cannot be used" in remember(project, "--regex", pattern=pattern, status=1)


def test_an_expression_that_re_would_never_finish_is_answered():
    assert not Expression("a*" * 40 + "b").occurs_in("a" * 100_000)


def test_expressions_agree_with_re():
    pieces = [
        r"a",
        r"b",
        r".",
        r"\w",
        r"\s",
        r"[ab]",
        r"[^a]",
        r"a*",
        r"b+",
        r".*?",
        r"a?",
        r"\w{2}",
        r"a{1,3}",
        r"b{2,}",
        r"(a|bb)",
        r"(?:ab)?",
        r"^",
        r"$",
        r"\b",
        r"|",
        r"\.",
    ]
    chance = random.Random(1)
    for _ in range(3000):
        pattern = "".join(chance.choices(pieces, k=chance.randint(1, 5)))
        line = "".join(chance.choices("aab. ", k=chance.randrange(9)))
        assert Expression(pattern).occurs_in(line) == bool(re.search(pattern, line)), pattern


def test_a_pattern_spoiled_by_hand_fails_the_check_and_not_the_hook(project, fix):
    remember(project, "--regex", pattern="abc")
    project.write("auth/CLAUDE.md", project.read("auth/CLAUDE.md").replace("=abc", '="(a+)+$"'))
    assert "cannot be used" in project.run("check", status=1).output
    assert "breaks" not in overwrite(project, "auth/new.py", "a" * 80 + "!")


def test_only_an_enforced_rule_denies(project, fix):
    remember(project)
    assert decision(project, "auth/new.py", "a == expected") == {}
    project.run("remember", RULE, "--in", "auth", "--enforce")
    output = decision(project, "auth/new.py", "a == expected")["hookSpecificOutput"]
    assert output["permissionDecision"] == "deny" and RULE in output["permissionDecisionReason"]
    assert decision(project, PATH, FIXED + "limit = 3\n") == {}
    assert decision(project, "api/new.py", "a == expected") == {}


def test_a_pattern_that_an_edit_only_completes_is_denied(project, fix):
    project.write("auth/new.py", "ok = a is expected\r\n")
    remember(project, "--enforce")
    given = {"file_path": "auth/new.py", "old_string": " is ", "new_string": " == "}
    assert "deny" in str(reply(project, "PreToolUse", tool_name="Edit", tool_input=given))


def test_taking_the_mark_off_by_hand_stops_the_denial_at_once(project, fix):
    remember(project, "--enforce")
    project.write("auth/CLAUDE.md", project.read("auth/CLAUDE.md").replace(" enforce=yes", ""))
    assert decision(project, "auth/new.py", "a == expected") == {}


def test_enforcing_a_rule_changes_no_settings(project, fix):
    project.run("install")
    project.commit("Install")
    remember(project, "--enforce")
    assert project.git("status", "--porcelain") == "?? .gitattributes\n?? auth/CLAUDE.md"


def test_enforcing_needs_a_pattern(project, fix):
    assert "need a --pattern" in project.run("remember", RULE, "--enforce", status=1).output


def test_with_no_history_nothing_is_said_of_it(project):
    project.write("fresh/a.py", "x = 1\n")
    said = project.run("remember", "Never eval", "--in", "fresh", "--pattern", "eval(").output
    assert "Saved" in said and "would have fired" not in said
