"""A revert that does not object to the change gives no rule."""

import pytest

from knowledge_graph.mining import objections
from knowledge_graph.mining.revert_messages import Message
from tests.tasks.support import CACHED, PLAIN, REASON, STORE, revert_last, reverted, texts


@pytest.mark.parametrize(
    ("subject", "why", "count"),
    [
        ("Work around a bug in libc", "We have the mended libc now.", 0),
        ("Work around a bug in libc", "It breaks the login on BSD.", 1),
        ("Cache the sessions", "Shouldn't be needed after the previous commit.", 0),
        ("Cache the sessions", "It was merged without any discussion of its purpose.", 0),
        ("Cache the sessions", "It caused some unexpected regressions.", 0),
        ("Merge pull request #7 from ann/cache", REASON, 0),
    ],
)
def test_only_an_objection_gives_a_rule(project, subject, why, count):
    reverted(project, subject, why=why)
    assert len(texts(project)) == count


def stated(body):
    return objections.stated(Message("", 'Revert "Cache the sessions"', body))


@pytest.mark.parametrize(
    "body",
    [
        "The slow lookup was fixed in the driver.",
        "The gateway keeps them now, so we can simplify.",
        "The next commit solves the slow login in the gateway.",
        "It breaks the login. I'll fix it tomorrow.",
        "It breaks the login, so it has to go in v3.",
        "This partially reverts the cache, which leaked handles.",
        "We depend on a fresh session, until someone mends the gateway.",
        "This is a breaking change for the plugins.",
        "It caused the same failures as before.\n```\nError: lookup failed\n```",
        "It broke the nightly tests.",
        "This does not compile on the old toolchain.",
        "It broke the build.",
        "The importer fails with\n\n\tKeyError: cannot find the session",
        "It breaks an app that is mounted like this\n```\nmap '/shop'\n```",
        "Ended up being a bad idea.",
        "Perhaps it causes the crash at logout?",
    ],
)
def test_a_reason_that_would_stop_nobody_is_no_objection(body):
    assert stated(body) == ""


@pytest.mark.parametrize(
    "body",
    [
        "Customers could no longer log in.",
        "Prices stayed the same for an hour after an edit.",
        "Plugins rely on a fresh session for each call.",
        "The entry outlives its connection. This leads to a use after free.",
        "`lookup()` leaks a socket on each miss.",
        "It breaks the logout. The gateway never learns of it.",
    ],
)
def test_an_objection_is_quoted_with_what_explains_it(body):
    assert stated(body) == body


@pytest.mark.parametrize("subject", ['Revert "Cache it" partially', 'Revert part of "Cache it"'])
def test_a_revert_whose_subject_calls_it_partial_forbids_nothing(subject):
    assert objections.stated(Message("", subject, "It leaks sockets.")) == ""


def test_what_the_change_was_for_is_not_quoted_as_its_fault():
    assert stated("It was meant to stop the slow logins. It leaks sockets.") == "It leaks sockets."


def test_a_revert_of_a_small_part_does_not_forbid_the_whole(project):
    kept = "".join(f"register_the_cache({number})\n" for number in range(8))
    project.commit("Start", {STORE: PLAIN})
    change = project.commit("Cache the sessions", {STORE: CACHED + kept})
    message = f'Revert "Cache the sessions"\n\nThis reverts commit {change}.\n\n{REASON}'
    project.commit(message, {STORE: PLAIN + kept})
    assert texts(project) == set()


def test_a_fix_that_was_then_made_another_way_is_no_rule(project):
    reverted(project, "Fix session lookup failing behind proxies that drop cookies")
    project.commit("Fix session lookup behind proxies that rewrite headers", {STORE: PLAIN * 2})
    assert texts(project) == set()


def test_the_rule_names_the_code_and_not_its_manual_page(project):
    project.commit("Start", {STORE: PLAIN, "shop.1": ""})
    page = "".join(f"Sessions are cached, part {number}\n" for number in range(9))
    project.commit("Cache the sessions", {STORE: CACHED, "shop.1": page})
    revert_last(project, REASON)
    (text,) = texts(project)
    assert "`store.py`" in text


def test_no_rule_outlives_the_code_that_it_is_about(project):
    project.commit("Start", {STORE: PLAIN, "build.cfg": ""})
    project.commit("Cache the sessions", {STORE: CACHED, "build.cfg": "link = the_cache\n"})
    revert_last(project, REASON)
    project.git("rm", "-q", STORE)
    project.commit("Drop the store")
    assert texts(project) == set()


def test_an_upgrade_that_was_taken_back_is_no_rule(project):
    reverted(project, "packaging: update the firmware", path="versions.yaml")
    assert texts(project) == set()


def test_where_a_change_is_reverted_is_no_part_of_the_reason():
    message = Message("", 'Revert "Cache the sessions" for the admin pages', "It leaks sockets.")
    assert objections.stated(message) == "It leaks sockets."


def test_a_revert_in_an_example_or_a_manual_is_no_rule(project):
    reverted(project, path="benchmarks/run.py")
    assert texts(project) == set()
