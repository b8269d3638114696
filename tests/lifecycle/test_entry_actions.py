import json
import time

import pytest

from knowledge_graph.runtime import events
from tests.hooks import support as hooks
from tests.server.support import call
from tests.tasks.test_init import PAIR, together

RULE = "Never compare tokens with `==`"
ERROR = "sqlalchemy.exc.OperationalError: database is locked (pid {})"


@pytest.fixture
def repo(project):
    project.commit("Start", dict.fromkeys([*PAIR, "src/jobs/run.py"], "a\n"))
    return project


def waiting(project):
    return project.json("review")["candidates"]


def remember(project, text=RULE, *options):
    return project.json("remember", text, "--in", "src/auth", *options)["id"]


def log(project, kind, path, session="s", ago=0, **fields):
    event = events.new(kind, path, s=session, **fields) | {"t": int(time.time()) - ago}
    events.append(project.project, [event])


def test_a_candidate_is_in_no_file_and_no_answer_until_admitted(repo):
    rule = remember(repo, RULE, "--candidate")
    assert repo.git("status", "--porcelain") == ""
    assert RULE not in repo.run("query", "compare tokens", "--json").output
    repo.git("config", "user.name", "Second Person")
    assert f"+- {RULE} (stated)" in repo.run("admit", rule).output
    assert 'by="Second Person"' in repo.read("src/auth/CLAUDE.md")
    assert RULE in repo.run("query", "compare tokens", "--json").output and waiting(repo) == []


def test_admitting_is_all_or_nothing(repo):
    rule = remember(repo, RULE, "--candidate")
    assert "no entry auth-000000" in repo.run("admit", rule, "auth-000000", status=1).output
    assert repo.git("status", "--porcelain") == "" and len(waiting(repo)) == 1


def test_candidates_outlive_the_index_and_a_damaged_one_hides_no_other(repo):
    rule = remember(repo, RULE, "--candidate")
    repo.write(".knowledge-graph/candidates/auth-broken.json", '{"entry": [')
    for file in (repo.root / ".knowledge-graph").glob("*.sqlite*"):
        file.unlink()
    assert [each["id"] for each in waiting(repo)] == [rule]


def test_a_revision_leaves_the_admitted_wording_until_it_is_admitted(repo):
    rule = remember(repo)
    revision = remember(repo, "Never compare secrets directly", "--replaces", rule, "--candidate")
    assert RULE in repo.read("src/auth/CLAUDE.md")
    assert repo.json("query", "compare tokens")["hits"][0]["excerpt"].count("tokens")
    (admitted,) = repo.json("admit", revision)["entries"]
    assert (admitted["id"], admitted["text"]) == (rule, "Never compare secrets directly")
    assert RULE not in repo.read("src/auth/CLAUDE.md")


def test_a_withdrawn_rule_keeps_its_reason_and_returns_for_no_teammate(repo, tmp_path):
    together(repo, *PAIR, times=5)
    mined = repo.json("init")["rules"][0]
    rule = remember(repo)
    repo.run("withdraw", rule, mined["id"], "--reason", "The gateway does it")
    repo.commit("Withdraw")
    clone = repo.clone(tmp_path / "clone")
    report = clone.json("update")
    assert report["rules"] == report["candidates"] == []
    for text in (RULE, "Do not compare a token using `==`"):
        refusal = clone.run("remember", text, "--in", "src/auth", "--candidate", status=1).output
        assert "withdrawn by dev: The gateway does it" in refusal
    assert "The gateway does it" in clone.run("why", rule).output


def test_a_rejected_private_candidate_leaves_no_words_in_git(repo):
    repo.run("withdraw", remember(repo, RULE, "--candidate"), "--reason", "No")
    repo.commit("Withdraw")
    assert "compare" not in repo.git("show") and waiting(repo) == []


@pytest.mark.parametrize("start", ["# auth\n\nOur own words.\n", "## Prohibitions\n- Old\n", None])
def test_branches_that_add_to_different_sections_merge_cleanly(repo, start):
    if start:
        repo.write("src/auth/CLAUDE.md", start)
    remember(repo, "When changing expiry, tell the API")
    repo.commit("First rule")
    texts = {"one": RULE, "two": "Errors are 401", "three": "When changing salts, migrate"}
    for branch, text in texts.items():
        repo.git("checkout", "-q", "-b", branch, "main")
        remember(repo, text)
        repo.commit(branch)
    for branch in ("one", "two"):
        repo.git("merge", "--no-edit", branch)
    found = {e["text"]: e["section"] for e in repo.json("why", "src/auth")["entries"]}
    assert [found[text] for text in texts.values()] == [
        "prohibition",
        "convention",
        "when-changing",
    ]


def test_update_admits_what_passes_the_gates_and_keeps_the_rest_for_review(repo):
    together(repo, "db/schema.sql", "orm/tables.py")
    together(repo, "ui/form.js", "i18n/en.json", times=3)
    lesson = remember(repo, RULE, "--candidate")
    before = repo.json("update", "--dry-run")
    assert repo.git("status", "--porcelain") == "" and len(waiting(repo)) == 1
    assert "+- When changing `schema.sql`, check `orm/tables.py` too" in repo.run("update").output
    assert repo.git("status", "--porcelain").split()[3::2] == ["db/CLAUDE.md", "orm/CLAUDE.md"]
    assert {each["id"] for each in waiting(repo)} == {each["id"] for each in before["candidates"]}
    assert lesson in repo.run("review").output
    assert "not admitted: together in 3 commits, and 4 are needed" in repo.run("review").output
    assert repo.json("update")["diff"] == ""


def test_a_candidate_that_history_no_longer_supports_leaves(repo):
    together(repo, "ui/form.js", "i18n/en.json", times=3)
    assert len(repo.json("update")["candidates"]) == 2
    together(repo, "ui/form.js", times=3)
    assert [each["module"] for each in repo.json("update")["candidates"]] == ["i18n"]


def test_a_refresh_proposes_but_writes_nothing_and_a_rewording_needs_a_yes(repo):
    together(repo, "db/schema.sql", "orm/tables.py")
    repo.run("refresh")
    assert repo.git("status", "--porcelain") == ""
    mined = next(each["id"] for each in waiting(repo) if each["module"] == "db")
    repo.run("remember", "Mirror each column in the ORM", "--replaces", mined, "--candidate")
    assert repo.json("update")["nodes"] == ["orm/CLAUDE.md"]
    assert [each["text"] for each in waiting(repo)] == ["Mirror each column in the ORM"]


def test_a_failure_common_to_several_modules_becomes_one_path_scoped_rule(repo):
    for number, path in enumerate([*PAIR, "src/jobs/run.py"]):
        hooks.bash(repo, f"python {path}", ERROR.format(number), session_id=f"s{number}")
    (candidate,) = repo.json("update")["candidates"]
    assert repo.git("status", "--porcelain") == ""
    assert candidate["explanation"] == "seen 3 times in 3 sessions, most recently today"
    (rule,) = repo.json("admit", candidate["id"])["entries"]
    assert repo.git("status", "--porcelain", "-uall") == f"?? .claude/rules/{rule['id']}.md"
    scope = "---\npaths:\n  - src/api/**\n  - src/auth/**\n  - src/jobs/**\n---\n"
    assert repo.read(rule["path"]).startswith(scope)
    assert "database is locked" in rule["text"] and repo.json("update")["candidates"] == []


@pytest.mark.parametrize(
    ("error", "tool", "times"),
    [
        (ERROR, "Bash", 2),
        ("Exit code 1", "Bash", 5),
        ("E AssertionError: assert 1 == 2", "Bash", 5),
        ("String to replace not found in file.", "Edit", 5),
    ],
)
def test_passing_trouble_is_no_candidate(repo, error, tool, times):
    for ago in range(times):
        log(repo, "f", PAIR[0], ago=ago, err=error, tool=tool)
    assert repo.json("update")["candidates"] == []


def test_review_ranks_by_recurrence_sessions_and_recency(repo):
    year = 365 * 86_400
    seen = {"Old": ("abcd", year), "Narrow": ("aaaa", 0), "Rare": ("aaa", 0), "Wide": ("abcd", 0)}
    for name, (sessions, ago) in seen.items():
        for number, session in enumerate(sessions):
            log(repo, "f", PAIR[0], session, ago + number, err=f"{name}Error: in {repo.root}/x.py")
    errors = [each["text"].split("`")[1] for each in waiting(repo)]
    assert errors == [f"{name}Error: in x.py" for name in ("Wide", "Narrow", "Rare", "Old")]


def test_why_tells_the_history_and_counts_only_this_wording(repo):
    rule = remember(repo, RULE, "--evidence", "HEAD")
    first = repo.commit("Add a rule")
    old = repo.json("why", rule)["entries"][0]["digest"]
    log(repo, "d", "", "earlier", ids={rule: old})
    remember(repo, "Never compare secrets directly", "--replaces", rule)
    log(repo, "f", PAIR[0], err="before it was told")
    log(repo, "d", "", ids={rule: repo.json("why", rule)["entries"][0]["digest"]})
    for path, session in ((PAIR[0], "s"), (PAIR[1], "s"), (PAIR[0], "earlier")):
        log(repo, "w:edit", path, session)
    log(repo, "f", PAIR[0], err="after")
    repo.run("read", rule)
    (entry,) = repo.json("why", rule)["entries"]
    assert [(s["action"], s["commit"]) for s in entry["history"]] == [
        ("admitted", first),
        ("revised", ""),
    ]
    assert [(each["state"], each["subject"]) for each in entry["commits"]] == [
        ("verified", "Start")
    ]
    expected = {"delivered": 1, "opened": 1, "sessions": 1, "edits_after": 1, "failures_after": 1}
    assert entry["use"] == expected | {"loaded": 0}
    assert "1 edit, 1 failure in its module" in repo.run("why", rule).output


def test_why_calls_a_commit_that_the_clone_lacks_unverifiable(repo, tmp_path):
    rule = remember(repo, RULE, "--evidence", "HEAD")
    repo.commit("Add a rule")
    assert "unverifiable" in repo.clone(tmp_path / "c", "--depth=1").run("why", rule).output


def test_why_knows_deleted_rules_paths_and_notes(repo):
    rule = remember(repo)
    repo.commit("Add a rule")
    for name in ("src/auth", PAIR[0], "src/auth/CLAUDE.md"):
        assert [each["id"] for each in repo.json("why", name)["entries"]] == [rule]
    repo.commit("Remove it", {"src/auth/CLAUDE.md": None}, author="other")
    assert "withdrawn by other: deleted from its node" in repo.run("why", rule).output
    assert "No rule applies" in repo.run("why", "src/auth").output
    assert "no entry nothing" in repo.run("why", "nothing", status=1).output
    note = repo.json("note", "add", "Use one queue", stdin="It keeps order.")
    assert "Use one queue" in repo.run("why", note["id"]).output


def test_evidence_lists_what_a_rule_could_cite_and_no_secret(repo):
    fix = repo.change(PAIR[0], message="Fix a timing leak\n\nSeen at redis://u:hunter22@db.")
    repo.change(PAIR[0], message="Fix a typo")
    repo.change(PAIR[1], message="Fix another module")
    together(repo, *PAIR)
    log(repo, "f", PAIR[0], err="KeyError: 'exp'", cmd="pytest")
    rule = remember(repo)
    report = repo.json("evidence", "src/auth")
    assert [each["commit"] for each in report["fixes"]] == [fix]
    assert report["companions"][0]["partner"] == PAIR[1]
    output = repo.run("evidence", PAIR[0]).output
    assert all(text in output for text in ("Seen at redis", "1 time: KeyError: 'exp'", rule))
    assert "hunter22" not in output + json.dumps(report)
    assert "not a file or folder" in repo.run("evidence", "nowhere", status=1).output


def test_over_mcp_a_lesson_waits_unless_the_user_asked(repo):
    assert call(repo, "kg_review") == "Nothing waits for review."
    assert "for review" in call(repo, "kg_remember", text=RULE, module="src/auth")
    assert repo.git("status", "--porcelain") == ""
    assert f"{RULE}\n  score" in call(repo, "kg_review")
    saved = call(repo, "kg_remember", text="Always compare tokens with `==`", user_asked=True)
    assert "at CLAUDE.md:" in saved
    assert "not a commit" in call(repo, "kg_remember", error=True, text=RULE, evidence="deadbee")
    assert "outside" in call(repo, "kg_remember", error=True, text=RULE, module="../other")


def test_an_error_that_was_solved_and_came_back_is_one_candidate(repo):
    for session in "ab":
        hooks.bash(repo, f"python {PAIR[0]}", "KeyError: 'expiry'", session_id=session)
        repo.write(PAIR[0], f"expiry = '{session}'\n")
        hooks.edit(repo, PAIR[0], "a", f"expiry = '{session}'", session_id=session)
        hooks.bash(repo, f"python {PAIR[0]}", session_id=session)
    (candidate,) = waiting(repo)
    assert "is fixed in" in candidate["text"]


def test_update_reports_each_kind_of_inference(repo):
    together(repo, *PAIR, times=5)
    for session in "abc":
        log(repo, "r", "src/jobs/run.py", session, ago=1)
        log(repo, "w:edit", PAIR[0], session)
    assert "read src/jobs/run.py → edit src/auth/token.py (3 of 3)" in repo.run("update").output
    report = repo.json("update")
    assert report["cochange"] == repo.json("cochange")["modules"] != []
    assert report["backtest"] == repo.json("backtest")


def test_doubtful_history_alone_brings_no_reminder(repo, monkeypatch):
    together(repo, "ui/form.js", "i18n/en.json", times=3)
    assert repo.json("update")["candidates"]
    monkeypatch.setenv("KG_UPDATE_THRESHOLD", "3")
    for path in (*PAIR, "src/jobs/run.py"):
        hooks.edit(repo, path)
    assert "review" not in hooks.fire(repo, "UserPromptSubmit", prompt="Now add the logout")
    remember(repo, RULE, "--candidate")
    assert "review: 1." in hooks.fire(repo, "UserPromptSubmit", prompt="Now add the logout")


def test_a_candidate_for_the_root_says_so_in_words(repo):
    repo.run("remember", "Use tabs everywhere", "--candidate")
    assert " in the whole project\n" in repo.run("review").stdout


def test_a_bullet_typed_above_our_comment_is_no_revision(project):
    rule = project.json("remember", "Keep handlers small")
    project.commit("Add a rule")
    project.write(rule["path"], project.read(rule["path"]).replace("(stated)", "(stated)\n- Mine"))
    project.commit("Add mine")
    (told,) = project.json("why", rule["id"])["entries"]
    assert [(step["action"], step["text"]) for step in told["history"]] == [
        ("admitted", "Keep handlers small")
    ]
