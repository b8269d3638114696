"""Which commits count as fixes."""

import pytest

from knowledge_graph.mining.subjects import is_fix
from knowledge_graph.runtime.guard.hunks import Hunk

CODE = ["src/pool.py"]


@pytest.mark.parametrize(
    "subject",
    [
        "fix(pool): close idle sockets",
        "fix: bump the retry count",
        "pool: report the correct size",
        "Don't close the socket when it is shared",
        "🐛 Close idle sockets",
        ":ambulance: Close idle sockets",
        "PAY-1412: fix rounding",
        "[PAY-1412] Wrong total on refunds",
        "BUG-77 Round half to even",
        "Corrige el redondeo",
        "Rundungsfehler behoben",
        "Исправлено округление",
        "修复金额舍入",
        "丸め処理の不具合",
        'Revert "Cache the total"',
    ],
)
def test_a_subject_can_tell_a_fix(subject):
    assert is_fix(subject, paths=CODE)


@pytest.mark.parametrize(
    "subject",
    [
        "Fix typo in the pool",
        "PAY-1412: docs: fix the link",
        "PAY-1413 Add refunds",
        "✨ Prevent double payment",
        "Add a bug report command",
        "pool: fix compiler warning on arm",
        "Bump left-pad from 1.0 to 1.1 to fix a crash",
        "Remove unused prefix",
        "Make TimeoutError public",
        "Fix cli docs for --proxies",
        "Fix a slip in the pool's docstring (#12)",
        "Fixes for mypy 1.11",
        "pool: fix clang -Wshadow warnings",
        "ci/mingw: fix the pinned version",
        "Print --crash reports",
        "Version 0.16.1 (#1354)",
        "修正错别字",
    ],
)
def test_other_work_is_no_fix(subject):
    assert not is_fix(subject, paths=CODE)


@pytest.mark.parametrize(
    "body",
    [
        "Fixes #412",
        "Fixes PAY-1412",
        "Reported-by: A User",
        "Regression since 8.1.",
        "The last socket was leaked.",
    ],
)
def test_a_body_can_tell_a_fix(body):
    assert not is_fix("pool: close sockets in order", paths=CODE)
    assert is_fix("pool: close sockets in order", body, CODE)


@pytest.mark.parametrize(
    "body", ["Closes #412", "* fix lint\n\n* fix the broken import", "- [ ] Bug fix (a crash)"]
)
def test_what_every_pull_request_says_is_no_sign(body):
    assert not is_fix("pool: close sockets in order", body, CODE)


def test_a_feature_that_closes_its_request_is_no_fix():
    assert not is_fix("pool: add a size limit", "Fixes #412", CODE)


@pytest.mark.parametrize("path", ["tests/test_pool.py", "docs/conf.py", ".github/workflows/ci.yml"])
def test_a_fix_touches_what_is_shipped(path):
    assert not is_fix("Fix the timeout", paths=[path])
    assert is_fix("Fix the timeout", paths=[path, "CMakeLists.txt"])


def test_a_merged_pull_request_is_judged_by_its_title():
    assert is_fix("Merge pull request #7 from dev/topic", "Fix the timeout", CODE)
    assert not is_fix("Merge pull request #7 from dev/fix-up", "Add a timeout", CODE)


def test_mending_a_comment_is_no_fix():
    comment = Hunk("src/pool.py", ["# in seconds"], ["# in minutes"])
    assert not is_fix("Fix the timeout", "", CODE, [comment])


def test_a_changelog_can_tell_a_fix():
    def verdict(heading):
        entry = Hunk("CHANGELOG.md", added=["- Sockets close in order."], around=[heading, ""])
        return is_fix("Close sockets in order", "", [*CODE, entry.path], [entry])

    assert verdict("### Fixed")
    assert not verdict("### Added")
    assert is_fix("Close sockets in order", paths=[*CODE, "changelog.d/412.bugfix.rst"])


@pytest.mark.parametrize("subject", ["Catch it when closing", "Don't share the socket"])
def test_a_precaution_of_a_few_lines_is_probably_a_fix(subject):
    def verdict(lines, body="", probably=True):
        changed = [Hunk("src/pool.py", added=[f"step({n})" for n in range(lines)])]
        return is_fix(subject, body, CODE, changed, probably=probably)

    assert verdict(3)
    assert not verdict(3, probably=False)
    assert not verdict(30)
    assert not verdict(3, "It saves an allocation.")


@pytest.mark.parametrize(
    ("subject", "body", "lines", "verdict"),
    [
        ("Keep the socket", "Otherwise the next read would fail.", 25, True),
        ("Keep the socket", "", 25, False),
        ("Set the host when redirecting", "", 3, True),
        ("Use epoll when available", "", 3, False),
        ("Don't copy the socket", "There is no point.", 3, False),
        ("Rework the pool", "The old one was racy.", 30, True),
        ("Rework the pool", "The old one was racy.", 300, False),
    ],
)
def test_the_larger_a_change_the_plainer_its_signs_must_be(subject, body, lines, verdict):
    changed = [Hunk("src/pool.py", added=[f"step({n})" for n in range(lines)])]
    assert is_fix(subject, body, CODE, changed, probably=True) == verdict
