import pytest

from knowledge_graph.runtime.commands import diagnostics, runs
from tests.guard.support import apply
from tests.hooks.support import bash, fire

ERROR = """Traceback (most recent call last):
  File "{folder}/shop/cart.py", line {line}, in total
    return config[name]
KeyError: '{key}'
1 failed in 0.{line}s"""
FIRST = ERROR.format(folder="/tmp/run-1", line=12, key="rate")
AGAIN = ERROR.format(folder="/tmp/run-77", line=40, key="rate")
HOW = "shop/cart.py (`return config[name]` → `return config.get(name)`)"


@pytest.fixture
def shop(project):
    project.commit("Start", {"shop/cart.py": "def total():\n    return config[name]\n"})
    return project


def mend(project):
    apply(project, "shop/cart.py", "config[name]", "config.get(name)")


def solve(project, error=FIRST):
    assert bash(project, "pytest tests/test_cart.py", error) == ""
    mend(project)
    assert bash(project, "python -m pytest -q") == ""


def test_a_solved_error_is_recalled_once_in_another_session_and_worktree(shop, tmp_path):
    solve(shop)
    other = shop.worktree(tmp_path / "second")
    assert bash(other, "uv run pytest -x", AGAIN, session_id="t") == (
        f"knowledge-graph: This error \"KeyError: 'rate'\" was solved before, in {HOW}."
    )
    assert bash(other, "pytest", AGAIN, session_id="t") == ""


@pytest.mark.parametrize(
    "other",
    [AGAIN.replace("rate", "fee"), AGAIN.replace("cart", "bill"), AGAIN.replace("config", "row")],
)
def test_a_different_error_gets_nothing(shop, other):
    solve(shop)
    assert bash(shop, "pytest", other, session_id="t") == ""


@pytest.mark.parametrize("passed", ["ls", "ruff check", "pytest tests/test_bill.py", "pytest --co"])
def test_only_the_check_that_failed_can_show_it_solved(shop, passed):
    bash(shop, "pytest tests/test_cart.py", FIRST)
    mend(shop)
    bash(shop, passed)
    assert bash(shop, "pytest", AGAIN, session_id="t") == ""


def test_a_pass_with_no_edit_of_its_own_session_solves_nothing(shop):
    bash(shop, "pytest", FIRST)
    apply(shop, "shop/cart.py", "total", "sum", session_id="other")
    bash(shop, "pytest")
    mend(shop)
    bash(shop, "pytest")
    assert bash(shop, "pytest", AGAIN, session_id="t") == ""


def test_a_failure_behind_a_pipe_is_no_pass(shop):
    def piped(output, **fields):
        return bash(shop, "pytest 2>&1 | tail -5", tool_response={"stdout": output}, **fields)

    piped(FIRST)
    mend(shop)
    piped("1 failed in 0.1s")
    assert piped(AGAIN, session_id="t") == ""
    piped("3 passed, 0 failed")
    assert HOW in piped(AGAIN, session_id="u")
    assert bash(shop, "cat old.log | tail", tool_response={"stdout": AGAIN}, session_id="v") == ""


def test_the_edit_that_ended_it_comes_before_earlier_tries(shop):
    shop.write("shop/tax.py", "rate = 1\n")
    bash(shop, "pytest", FIRST)
    bash(shop, "sed -i s/1/2/ shop/tax.py")
    solve(shop)
    assert f"{HOW}, shop/tax.py (by `sed -i s/1/2/" in bash(shop, "pytest", AGAIN, session_id="t")


def test_a_failed_edit_is_solved_by_the_next_edit_of_its_file(shop):
    def miss(text, session):
        error = f"<tool_use_error>String to replace not found in file.\nString: {text}"
        given = {"file_path": "shop/cart.py"}
        call = {"tool_name": "Edit", "tool_input": given, "tool_response": error}
        return fire(shop, "PostToolBatch", tool_calls=[call], session_id=session)

    miss("config['name']", "s")
    mend(shop)
    assert miss("def sum", "t") == "" and HOW in miss("config['name']", "t")


def test_an_error_that_recurs_becomes_one_candidate(shop):
    def candidates():
        shop.run("refresh")
        return [(each["module"], each["text"]) for each in shop.json("review")["candidates"]]

    solve(shop)
    assert candidates() == []
    bash(shop, "pytest", AGAIN, session_id="t")
    assert candidates() == [("shop", f"The error \"KeyError: 'rate'\" is fixed in {HOW}")]


def test_no_secret_is_stored(shop):
    secret = "ghp_" + "a1B2" * 9
    bash(shop, f"deploy --token {secret}", f"AuthError: bad token {secret}")
    apply(shop, "shop/cart.py", "name", f"'{secret}'")
    stored = [path for path in (shop.root / ".knowledge-graph").rglob("*") if path.is_file()]
    assert not any(secret.encode() in path.read_bytes() for path in stored)
    bash(shop, f"deploy --token {secret}")
    said = bash(shop, "deploy", f"AuthError: bad token {secret}", session_id="t")
    assert "solved before" in said and secret not in said


def test_a_damaged_record_is_passed_over(shop):
    solve(shop)
    [record] = (shop.root / ".knowledge-graph/solved").iterdir()
    record.write_text('{"version": 1, "solutions": [7, {"key": []}]}')
    assert bash(shop, "pytest", AGAIN, session_id="t") == ""


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a.c:3:9: error: ‘n’ undeclared", "/src/a.c:70:2: error: 'n' undeclared"),
        ("a.ts(3,9): error TS2304: No 'n'.", "\x1b[96ma.ts\x1b[0m:7:1 - error TS2304: No 'n'."),
        (
            "error[E0425]: cannot find value `n`\n --> src/lib.rs:2:5",
            "src/lib.rs:9:5: error[E0425]: cannot find value `n`: not found in this scope",
        ),
        ("E       KeyError: 'a'\n\nb.py:2: KeyError", "b.py:9: KeyError: 'a'"),
        ("E   assert 3 == 4", "FAILED test_a.py::test_a - AssertionError: assert 3 == 4"),
        ("OSError: /tmp/tmpa1b2c3d4/x.db at 10:01:02", "OSError: /tmp/k9/x.db at 23:59:00"),
        (
            "--- FAIL: TestA (0.01s)\n a_test.go:9: got 1",
            "--- FAIL: TestA (2.5s)\n a_test.go:3: got 1",
        ),
    ],
)
def test_one_error_reads_the_same_in_any_format(one, other):
    [first], [second] = diagnostics.problems(one), diagnostics.problems(other)
    assert first.message == second.message != ""


@pytest.mark.parametrize(
    ("failed", "passed", "covered"),
    [
        ("pytest tests/a.py::test_x", "pytest tests/", True),
        ("pytest", "pytest -k other", False),
        ("cd web && npm run build", "npm run lint", False),
        ("npx tsc -p .", "timeout 60 tsc --pretty false", True),
        ("gcc a.c -o /tmp/1", "gcc -O2 a.c b.c -o /tmp/2", True),
        ("cargo test", "cargo check", False),
        ("python a.py", "python3 b.py", False),
    ],
)
def test_which_pass_covers_which_failure(failed, passed, covered):
    assert runs.covers(runs.of(passed), runs.of(failed), []) == covered


def test_a_script_is_not_credited_with_the_edit_made_just_before_it(shop):
    bash(shop, "python shop/cart.py", FIRST)
    mend(shop)
    bash(shop, "python3 lint.py")
    shop.write("report.json", "{}")
    bash(shop, "python shop/cart.py")
    assert bash(shop, "python shop/cart.py", AGAIN, session_id="t").endswith(f"in {HOW}.")
