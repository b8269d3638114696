import json
import os
import shutil

import pytest

from knowledge_graph.core import caches
from knowledge_graph.runtime import events, lookup
from knowledge_graph.runtime.prediction import predict
from tests.sandbox import Sandbox


def habit(project, times=5, first="auth/tokens.py", second="api/routes.py"):
    """Two files that change together, beside a busier one that has nothing to do with them."""
    for _ in range(times):
        project.change("docs/guide.md")
        project.change("docs/guide.md")
        latest = project.change(first, second)
    return latest


def edit(project, session, time, *paths):
    for path in paths:
        project.write(path, "text\n")
    edits = [{"e": "w:edit", "p": path, "t": time, "s": session} for path in paths]
    events.append(project.project, edits)


def names(project, *paths, level="files"):
    return [each["path"] for each in project.json("predict", *paths)[level]]


def test_names_what_changed_with_the_file_and_cites_the_commits(project):
    latest = habit(project)
    report = project.json("predict", "auth/tokens.py")
    assert [each["path"] for each in report["modules"]] == ["api"]
    (found,) = report["files"]
    assert found["path"] == "api/routes.py"
    assert 0.5 < found["confidence"] < 1
    assert found["evidence"].startswith(f"in 5 of the last 5 commits to auth/tokens.py ({latest}")
    assert "api/routes.py  in 5 of the last 5" in project.run("predict", "auth/tokens.py").stdout


def test_one_coincidence_is_not_enough_to_speak(project):
    project.change("auth/tokens.py", "api/routes.py")
    report = project.json("predict", "auth/tokens.py")
    assert [each["confident"] for each in report["files"] + report["modules"]] == [False, False]


def test_lists_at_most_ten_best_first_and_never_the_question_or_the_root(project):
    for count in (14, 9, 4):
        project.change("auth/tokens.py", "setup.py", *(f"m{n}/f{n}.py" for n in range(count)))
    report = project.json("predict", "auth/tokens.py", "m0/f0.py")
    for level in ("modules", "files"):
        chances = [each["confidence"] for each in report[level]]
        assert len(chances) == 10
        assert chances == sorted(chances, reverse=True)
        assert not {".", "auth", "m0", "m0/f0.py"} & {each["path"] for each in report[level]}


def test_a_new_file_or_a_folder_gets_the_history_of_its_module(project):
    habit(project)
    assert names(project, "auth/new.py", level="modules") == ["api"]
    assert names(project, "auth", level="modules") == ["api"]


def test_a_folders_confidence_is_the_share_of_its_commits(project):
    for number in range(20):
        project.change(f"shop/part{number}.py", "web/page.js", *["mail/text.py"] * (number % 2))
    found = {
        each["path"]: each["confidence"] for each in project.json("predict", "shop")["modules"]
    }
    assert found["web"] > 0.9 and 0.4 < found["mail"] < 0.55


def test_an_unknown_folder_is_not_given_the_busiest_ones(project):
    habit(project)
    report = project.json("predict", "billing/invoice.py")
    assert report["modules"] == report["files"] == []
    assert "Nothing is known to change with billing/invoice.py" in report["note"]


def test_a_guess_from_a_name_alone_says_so(project):
    habit(project)
    report = project.json("predict", "billing/refund_routes.py")
    assert report["note"].startswith("No commit or edit links billing/refund_routes.py yet.")
    (found,) = report["files"]
    assert (found["evidence"], found["confident"]) == ("named like billing/refund_routes.py", False)


def test_follows_renames_and_forgets_deleted_files(project):
    habit(project)
    project.change("auth/tokens.py", "old/gone.py")
    assert "old/gone.py" in names(project, "auth/tokens.py")
    project.git("mv", "api", "web")
    project.commit("Move", {"old/gone.py": None})
    project.git("mv", "auth/tokens.py", "auth/keys.py")
    project.commit("Rename")
    assert names(project, "auth/keys.py") == names(project, "auth/tokens.py") == ["web/routes.py"]
    assert names(project, "auth/keys.py", level="modules") == ["web"]


def test_a_sweep_links_nothing_but_a_name_does(project):
    project.change("src/user_store.py", "tests/test_user_store.py", *map("x/{}".format, range(30)))
    (found,) = project.json("predict", "src/user_store.py")["files"]
    assert found["evidence"] == "a test named after src/user_store.py"


@pytest.mark.parametrize("folder", ["my dir", "it's", 'q"d', "模块", "$(x)", "100%_"])
def test_odd_folder_names_are_predicted_like_any_other(project, folder):
    if '"' in folder and os.name == "nt":
        pytest.skip("Windows allows no quote in a name")
    habit(project, 2, f"{folder}/a.py", f"{folder} too/b.py")
    assert names(project, f"{folder}/a.py", level="modules") == [f"{folder} too"]


def test_an_empty_repository_says_that_nothing_is_known(project):
    assert "no git history" in project.run("predict", "a.py").stdout
    assert "Nothing to replay" in project.run("backtest").stdout
    assert project.json("cochange") == {"modules": [], "files": []}


def test_without_git_edits_and_imports_still_predict(tmp_path):
    project = Sandbox(tmp_path / "plain", git=False)
    edit(project, "one", 1000, "auth/tokens.py", "api/routes.py")
    project.write("jobs/sweep.py", "from auth import tokens\n")
    report = project.json("predict", "auth/tokens.py")
    assert {each["path"]: each["evidence"] for each in report["files"]} == {
        "api/routes.py": "edited with auth/tokens.py once",
        "jobs/sweep.py": "imports auth/tokens.py",
    }
    assert {each["path"] for each in report["modules"]} == {"api", "jobs"}


def test_edits_in_two_sessions_or_far_apart_are_not_a_cochange(project):
    edit(project, "one", 1000, "auth/tokens.py")
    edit(project, "two", 1010, "api/routes.py")
    edit(project, "one", 1601, "docs/guide.md")
    assert names(project, "auth/tokens.py") == []


def test_a_shallow_clone_ignores_its_boundary_and_learns_more_when_deepened(project, tmp_path):
    habit(project)
    clone = project.clone(tmp_path / "clone", "--depth=1")
    assert names(clone, "auth/tokens.py") == []
    clone.git("fetch", "-q", "--unshallow")
    assert names(clone, "auth/tokens.py") == ["api/routes.py"]


def test_a_partial_clone_is_read_without_the_network(project, tmp_path):
    habit(project, 9)
    project.git("config", "uploadpack.allowFilter", "true")
    clone = project.clone(tmp_path / "clone", "--filter=blob:none")
    shutil.rmtree(project.root)
    assert names(clone, "auth/tokens.py") == ["api/routes.py"]


def test_a_rewritten_history_gives_what_a_fresh_index_would(project):
    habit(project, 9)
    project.git("mv", "api", "web")
    project.commit("Move")
    project.change("auth/tokens.py", "lost/work.py")
    project.run("refresh")
    project.git("reset", "-q", "--hard", "HEAD~3")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")
    project.change("auth/tokens.py", "db/schema.sql")
    updated = project.json("predict", "auth/tokens.py")
    assert [each["path"] for each in updated["files"]] == ["api/routes.py", "db/schema.sql"]
    caches.discard(project.project.index_path)
    assert project.json("predict", "auth/tokens.py") == updated


def test_a_merged_branch_is_one_change(project):
    project.change("README")
    project.git("checkout", "-q", "-b", "topic")
    project.change("auth/tokens.py")
    project.change("api/routes.py")
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    assert names(project, "auth/tokens.py") == ["api/routes.py"]


def test_a_project_below_the_git_root_sees_only_its_own_files(project):
    for _ in range(22):
        project.change("app/auth/tokens.py", "app/api/routes.py", "other/x.py")
    assert names(project, "--project", "app", "auth/tokens.py") == ["api/routes.py"]


def test_stdin_gets_one_answer_a_line_bad_lines_too(project):
    habit(project, 2)
    absolute = json.dumps({"file_path": str(project.root / "api/routes.py")})
    lines = ['\ufeff{"file_path": "auth/tokens.py"}', "{", "[]", '{"file_path": "../x"}', absolute]
    printed = project.run("predict", stdin="\r\n".join(lines)).stdout
    wide = "\r\n".join(lines).encode("utf-16")
    assert project.run("predict", stdin=wide).stdout == printed
    first, *bad, last = map(json.loads, printed.splitlines())
    assert (first["modules"][0]["path"], last["modules"][0]["path"]) == ("api", "auth")
    assert [each["error"][:8] for each in bad] == ["stdin:2:", "stdin:3:", "stdin:4:"]


def test_a_hook_gets_the_confident_part_of_the_same_answer(project):
    habit(project, 12)
    project.change("auth/tokens.py", "api/routes.py", "rare/once.py")
    report = project.json("predict", "auth/tokens.py")
    db = lookup.open_index(project.project)
    told = predict.predict(project.project, db, ["auth/tokens.py"], only_confident=True)
    db.close()
    assert told == {"modules": report["modules"][:1], "files": report["files"][:1]}


def test_editing_a_file_alone_does_not_silence_its_companion(project):
    habit(project, 9)
    before = project.json("predict", "auth/tokens.py")
    for number in range(3):
        edit(project, f"session {number}", 4_000_000_000 + number, "auth/tokens.py")
    after = project.json("predict", "auth/tokens.py")
    assert after["files"] == before["files"] and after["files"][0]["confident"]
