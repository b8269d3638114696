import pytest

from tests.tasks.support import CACHED, REASON, STORE, reverted, together


@pytest.fixture
def mended(project):
    pages = {"login": "user", "search": "query", "cart": "item"}
    project.commit("Start", {f"web/{p}.py": f"show(page, {v})\n" for p, v in pages.items()})
    subjects = ("Fix XSS in the login", "Fix broken search markup", "Fix odd names in carts")
    for subject, (page, value) in zip(subjects, pages.items(), strict=True):
        message = f"{subject}\n\nThe {value} came from a visitor.\n\nSigned-off-by: A <a@b.c>"
        project.commit(message, {f"web/{page}.py": f"show(page, escape({value}))\n"})
    project.commit("Fix the port", {"serve.py": "listen(address, 8080)\n"})
    return project


def test_repeated_mistakes_are_grouped_with_bodies_and_diffs(mended):
    (group,) = mended.json("evidence", ".")["repeated"]
    assert (group["times"], group["shared"]) == (3, ["escape"])
    assert group["commits"][0]["body"] == "The item came from a visitor."
    assert group["commits"][0]["diff"] == (
        "@@ cart.py:1\n- show(page, item)\n+ show(page, escape(item))"
    )
    shown = mended.run("evidence", ".").output
    assert shown.count("> Fix XSS in the login") == shown.count("> Fix the port") == 1


@pytest.mark.parametrize(
    ("path", "subject"), [("web/login.py", "Fix XSS in the login"), ("serve.py", "Fix the port")]
)
def test_a_file_is_not_widened_to_its_folder(mended, path, subject):
    report = mended.json("evidence", path)
    assert (report["path"], [fix["subject"] for fix in report["fixes"]]) == (path, [subject])


@pytest.mark.parametrize("asked", [["."], ["root"], ["(root)"]])
def test_the_root_has_many_names(mended, asked):
    assert len(mended.json("evidence", *asked)["fixes"]) == 4


def test_a_file_that_is_not_there_is_refused(mended):
    assert "not a file or folder" in mended.run("evidence", "web/logn.py", status=1).stderr


def test_a_revert_says_whether_its_change_came_back(project):
    reverted(project)
    (revert,) = project.json("evidence", STORE)["reverts"]
    assert (revert["body"], revert["came_back"]) == (REASON, False)
    project.commit("Speed up", {STORE: CACHED})
    assert "landed again since" in project.run("evidence", STORE).output


def test_a_test_is_no_companion_and_a_secret_is_masked(project):
    together(project, "db/pool.py", "tests/test_pool.py")
    project.commit("Fix the login", {"db/pool.py": 'connect("postgres://app:hunter22@db/x")\n'})
    report = project.json("evidence", "db")
    assert report["companions"] == [] and "postgres://" in report["fixes"][0]["diff"]
    assert "hunter22" not in str(report)


def test_a_fix_that_was_reverted_is_not_offered(project):
    reverted(project, subject="Fix the slow login")
    assert project.json("evidence", STORE)["fixes"] == []
