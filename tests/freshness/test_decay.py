import pytest

from knowledge_graph.runtime import events

PATH = "src/auth/tokens.py"
LOCKED = "sqlite3.OperationalError: database is locked"


def log(repo, session, *steps):
    events.append(repo.project, [events.new(kind, p, s=session, **more) for kind, p, more in steps])


def given(rule):
    return "d", "", {"ids": {rule["id"]: rule["digest"]}}


def failed(error=LOCKED):
    return "f", PATH, {"err": error, "tool": "Bash"}


EDIT = ("w:edit", PATH, {})


def verdict(repo):
    (rule,) = repo.json("decay")["rules"]
    return rule["verdict"]


@pytest.fixture
def learned(repo):
    """A rule that came from a failure."""
    for session in "xy":
        log(repo, session, failed())
    (candidate,) = repo.json("review")["candidates"]
    return repo.json("admit", candidate["id"])["entries"][0]


def test_a_rule_is_effective_after_three_sessions_without_its_failure(repo, learned):
    log(repo, "only read", given(learned), ("r", PATH, {}))
    for session in "abc":
        assert verdict(repo) == "too-little-evidence"
        log(repo, session, failed(), given(learned), EDIT, failed("KeyError: 'other'"))
    log(repo, "never told", EDIT, failed())
    assert verdict(repo) == "effective"
    assert "show no cause" in repo.run("decay").output


def test_a_rule_is_ineffective_if_its_failure_recurs_after_delivery(repo, learned):
    log(repo, "a", given(learned), EDIT, failed())
    assert verdict(repo) == "ineffective"
    assert "ineffective: 1 rule" in repo.run("update").output


def test_a_new_wording_starts_with_no_record(repo, learned):
    log(repo, "a", given(learned), EDIT, failed())
    repo.run("remember", "Never open two writers", "--replaces", learned["id"])
    assert verdict(repo) == "too-little-evidence"


def test_a_node_that_the_host_loaded_counts_unless_the_rule_came_later(repo, learned):
    log(repo, "a", ("i", learned["path"], {"t": 1000}), failed())
    assert verdict(repo) == "too-little-evidence"
    log(repo, "b", ("i", learned["path"], {}), failed())
    assert verdict(repo) == "ineffective"


def test_a_stated_rule_is_blamed_only_for_an_error_that_it_quotes(repo):
    rule = repo.json("remember", "Never write twice → `database is locked`", "--in", "src/auth")
    for session in "abc":
        log(repo, session, given(rule), EDIT, failed("KeyError: 'other'"))
    assert verdict(repo) == "too-little-evidence"
    log(repo, "a", failed())
    assert verdict(repo) == "ineffective"


def test_a_check_that_stopped_a_call_has_not_failed(repo):
    rule = repo.json("remember", "Use pnpm", "--command", "npm install", "--enforce")
    for session in "abc":
        log(repo, session, given(rule), ("x", "", {"rule": rule["id"]}))
    assert verdict(repo) == "effective"
