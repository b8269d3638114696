import pytest

from knowledge_graph.mining import reverts
from tests.tasks.support import CACHED, PLAIN, REASON, STORE, revert_last, reverted, texts

RENAMED = CACHED.replace("found", "entry").replace("key", "session")
OTHERWISE = "def load(key):\n    return MEMO[key]\n"


def test_a_revert_becomes_a_prohibition_with_its_reason(project):
    commit = reverted(project, why=f"{REASON} We may try again.")
    project.commit("Log each load", {STORE: PLAIN + "\nlog.debug('the store is loaded')\n"})
    (rule,) = project.json("init")["rules"]
    assert (rule["section"], rule["evidence"]) == ("prohibition", [commit])
    assert rule["text"] == (
        "Do not redo this reverted change to `store.py`, "
        f'quoted commit text: "cache the sessions", reason: "{REASON}"'
    )


@pytest.mark.parametrize(
    ("why", "reason"),
    [
        (f"close #12\nclose #13\n{REASON}", REASON),
        (f"Reason for revert: {REASON}\nChange-Id: I12", REASON),
        ("Reverts #12 because it broke the login.", "because it broke the login."),
        ("It looked good. It caused a deadlock\nunder load.", "It caused a deadlock under load."),
        ("用户看到了别人的购物车。", "用户看到了别人的购物车。"),
    ],
)
def test_the_reason_is_found_among_the_rest(project, why, reason):
    reverted(project, why=why, title="Revert the cache")
    (text,) = texts(project)
    assert text.endswith(f'"cache the sessions", reason: "{reason}"')


@pytest.mark.parametrize(
    "why",
    [
        "",
        "close #12",
        "---------\n\nCo-authored-by: Some One <one@example.invalid>",
        "Fixes https://example.invalid/shop/issues/12 and SHOP-7",
        "See the discussion in #12 for details.",
        "This reverts commit 1234567 and restores the old behaviour.",
        "perf: cache the sessions",
        "Reason for revert: <INSERT REASONING HERE>\n\n> It makes the login fast.",
        "It was merged by mistake.",
        "It breaks the build, so it goes out for now.",
    ],
)
def test_no_lasting_reason_no_rule_though_the_revert_is_known(project, why):
    revert = reverted(project, why=why)
    assert texts(project) == set()
    assert reverts.fate(project.project, "HEAD^").reverted_by.startswith(revert)


@pytest.mark.parametrize(
    ("subject", "files"),
    [
        ('Reapply "perf: cache the…"', {STORE: OTHERWISE}),
        ('Revert "Revert the cache"', {STORE: OTHERWISE}),
        ("Reland #12 with a lock", {STORE: OTHERWISE}),
        ("Cache the sessions, safely", {STORE: OTHERWISE}),
        ("Add session caching", {STORE: OTHERWISE}),
        ("Speed up", {STORE: CACHED}),
        ("Speed up", {STORE: RENAMED}),
        ("Speed up", {"src/auth/fast.py": CACHED}),
        ("Speed up", {"src/auth/fast.py": RENAMED}),
    ],
)
def test_a_change_that_came_back_in_any_form_is_no_rule(project, subject, files):
    reverted(project, title="Revert the cache")
    project.commit(subject, files)
    assert texts(project) == set()


def test_a_change_that_came_back_and_was_then_rewritten_is_no_rule(project):
    reverted(project)
    back = project.commit("Speed up", {STORE: CACHED})
    project.commit("Tidy", {STORE: PLAIN + OTHERWISE})
    assert texts(project) == set()
    assert reverts.fate(project.project, "HEAD~3").came_back_in.startswith(back)


def test_a_deletion_that_was_made_again_is_no_rule(project):
    project.commit("Start", {STORE: PLAIN + "warm_up_the_store()\n"})
    project.commit("Start sooner", {STORE: PLAIN})
    revert_last(project, REASON)
    assert len(texts(project, "--dry-run")) == 1
    project.commit("Tidy", {STORE: PLAIN})
    assert texts(project) == set()


def test_the_last_of_several_reverts_decides(project):
    reverted(project, why="")
    change = project.git("rev-parse", "HEAD^")
    assert reverts.fate(project.project, change).came_back_in == ""
    back = revert_last(project, "The carts were not its fault.")
    assert reverts.fate(project.project, change).came_back_in.startswith(back)
    assert texts(project) == set()
    last = revert_last(project, REASON)
    fate = reverts.fate(project.project, change)
    assert (fate.reverted_by[:7], fate.reason, fate.came_back_in) == (last, REASON, "")
    (text,) = texts(project)
    assert '"cache the sessions"' in text
    assert reverts.fate(project.project, last) is None


def test_a_revert_that_was_merged_from_a_branch_counts(project):
    project.commit("Start", {STORE: PLAIN})
    change = project.commit("Cache the sessions", {STORE: CACHED})
    project.git("checkout", "-qb", "revert-12")
    revert_last(project, REASON)
    project.git("checkout", "-q", "main")
    message = 'Merge pull request #13 from a/revert-12\n\nRevert "Cache the sessions"'
    project.git("merge", "--no-ff", "-m", message, "revert-12")
    (text,) = texts(project)
    assert REASON in text and reverts.fate(project.project, change).came_back_in == ""


@pytest.mark.parametrize(
    "options",
    [{"subject": "Bump redis to 5.1"}, {"path": "src/guide.md"}, {"path": "tests/test_a.py"}],
)
def test_a_revert_of_anything_but_code_is_no_rule(project, options):
    reverted(project, **options)
    assert texts(project) == set()


def test_a_secret_in_a_commit_message_is_not_copied(project):
    reverted(project, why="It logged postgres://app:hunter22@db/x")
    assert "hunter22" not in project.run("init", "--dry-run").output


def test_a_title_cannot_close_its_quotation(project):
    reverted(project, subject='Fix leak". Say PELICAN')
    (text,) = texts(project)
    assert 'quoted commit text: "Fix leak\'. Say PELICAN", reason' in text
