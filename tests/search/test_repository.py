"""Asking the repository: commits, docs, changelogs, comments and the host's memory files."""

import shutil
from pathlib import Path

import pytest

from knowledge_graph.core import locks
from knowledge_graph.mining import history, patches
from knowledge_graph.runtime.upkeep import background
from knowledge_graph.search import backlog, repository_search
from knowledge_graph.sessions import ownership
from tests.guard.support import BUGGY, PATH, SAFE, UNSAFE, findings

UPLOAD = "def upload(chunk):\n    return send(chunk)\n"
PAUSED = "def upload(chunk):\n    sleep(BACKOFF_SECONDS)\n    return send(chunk)\n"
REASON = "Be gentle with the gateway\n\nIt bans clients because it takes bursts for an attack."
WHY = "Why does upload sleep for BACKOFF_SECONDS?"


def hits(project, question, *options):
    return project.json("query", question, *options)["hits"]


def commits(project, question, *options):
    return [hit["commit"][:7] for hit in hits(project, question, "--kind", "commit", *options)]


def places(project, question, *options):
    found = hits(project, question, *options)
    return [(hit["kind"], hit["path"], hit["line"]) for hit in found if hit["kind"] != "commit"]


@pytest.fixture
def reason(project):
    project.commit("Start", {"net/upload.py": UPLOAD, "web/page.py": "TITLE = 1\n"})
    return project.commit(REASON, {"net/upload.py": PAUSED, "tests/test_net.py": "pass\n"})


@pytest.fixture
def diffs_read(monkeypatch):
    """The commits whose diffs git is asked for."""
    asked, read = [], patches.read

    def counting(project, hashes, *known):
        asked.extend(hashes)
        return read(project, hashes, *known)

    monkeypatch.setattr(patches, "read", counting)
    return asked


def test_a_commit_is_found_by_the_names_in_its_diff_and_lists_its_files(project, reason):
    best = hits(project, WHY)[0]
    assert best["commit"].startswith(reason) and best["confidence"] == "high"
    assert best["files"] == ["net/upload.py", "tests/test_net.py"]
    assert best["excerpt"].startswith('quoted commit text: "Be gentle with the gateway — It bans')
    assert "Files: net/upload.py, tests/test_net.py" in project.run("query", WHY).stdout


def test_a_match_that_gives_no_reason_is_not_called_an_answer(project):
    project.commit("Add a page size", {"list.py": "PAGE_SIZE = 40\n"})
    project.write("README.md", "# Lists\n\nThe default page size is 40 rows.\n")
    report = project.json("query", "Why is the page size 40?")
    assert len(report["hits"]) == 2 and not report["covered"]
    assert project.json("query", "What is the default page size?")["covered"]
    project.write("README.md", "# Lists\n\nThe page size is 40 because a phone shows no more.\n")
    assert project.json("query", "Why is the page size 40?")["covered"]


def test_a_rule_that_answers_comes_first(project, reason):
    project.write("net/CLAUDE.md", "- Upload must sleep for BACKOFF_SECONDS, or we get banned.\n")
    found = hits(project, WHY)
    assert [hit["kind"] for hit in found[:2]] == ["rule", "commit"]
    assert [hit["score"] for hit in found] == sorted((h["score"] for h in found), reverse=True)


def test_a_rule_on_the_subject_of_a_why_question_is_not_called_its_answer(project, reason):
    project.write("net/CLAUDE.md", "- Log the size of each upload chunk.\n")
    found = hits(project, "Why is the upload chunk size 4096?")
    assert {hit["confidence"] for hit in found} == {"low"}
    assert "rule" in [hit["kind"] for hit in found]


def test_a_comment_is_found_by_the_class_and_method_around_it(project):
    remark = "    def size(self):\n        x = 1\n\n        # A pipe has no end that we know of.\n"
    project.write("a.py", f"class Walrus:\n{remark}\nclass Seal:\n{remark.replace('pipe', 'tap')}")
    assert places(project, "Why can Seal.size be unknown?")[0] == ("comment", "a.py", 11)


def test_a_task_gets_its_nodes_before_commits_and_a_why_question_the_reverse(project, reason):
    project.write("net/CLAUDE.md", "- An upload is logged.\n")
    assert hits(project, "make upload sleep less at the gateway")[0]["kind"] == "rule"
    assert hits(project, WHY)[0]["kind"] == "commit"


@pytest.mark.parametrize(
    ("path", "text", "kind", "line"),
    [
        (
            "docs/net.md",
            "# Net\n\n```\ncode\n```\n\nThe walrus proxy drops idle links.\n",
            "doc",
            7,
        ),
        ("NET.RST", "Net\r\n~~~~\r\n\r\nThe walrus proxy drops idle links.\r\n", "doc", 4),
        ("CHANGELOG.md", "## 1.2\n- Add colours to it\n- Survive a walrus proxy\n", "changelog", 3),
        ("a.py", 'x = "# no"\ndef f():\n    """The walrus proxy drops links."""\n', "comment", 3),
        ("a.c", "int x;\n/*\n * The walrus proxy drops idle links.\n */\nint y;\n", "comment", 3),
        ("a.ts", "let u = 'a//b'\nping() // the walrus proxy drops idle links\n", "comment", 2),
        ("Dockerfile", "\ufeffFROM x\n# The walrus proxy drops idle links.\n", "comment", 2),
    ],
)
def test_written_text_is_cited_by_line_and_opens(project, path, text, kind, line):
    project.write(path, text)
    (hit,) = hits(project, "walrus proxy", "--kind", kind)
    assert (hit["kind"], hit["path"], hit["line"]) == (kind, path, line)
    assert "walrus proxy" in project.json("read", hit["id"])["text"]


def test_code_strings_and_other_peoples_files_are_not_text(project, tmp_path):
    said = "The walrus proxy drops idle links."
    (tmp_path / "outside.md").write_text(said)
    project.write(".knowledge/config.yaml", "exclude: [private/]\n")
    project.write(".gitignore", "build/\n")
    (project.root / "link.md").symlink_to(tmp_path / "outside.md")
    others = dict.fromkeys(("vendor/a.md", "private/a.md", "build/a.md"), said)
    project.commit("Start", others)
    project.write("a.py", f'x = "{said}"\n# walrus_proxy(a, b) + drop(idle, 1) - links[0]\n')
    assert hits(project, "walrus proxy") == []
    project.run("read", "link.md:1", status=1)


def test_text_follows_edits_commits_and_branches(project):
    project.commit("Start", {"a.md": "The walrus proxy is old.\n"})
    assert places(project, "walrus") == [("doc", "a.md", 1)]
    project.write("a.md", "\n\nThe walrus proxy is old.\n")
    assert places(project, "walrus") == [("doc", "a.md", 3)]
    project.git("checkout", "a.md")
    assert places(project, "walrus") == [("doc", "a.md", 1)]
    project.git("checkout", "-qb", "other")
    project.commit("Move", {"a.md": None, "b.md": "The walrus proxy is old.\n"})
    assert places(project, "walrus") == [("doc", "b.md", 1)]
    project.git("checkout", "-q", "main")
    assert places(project, "walrus") == [("doc", "a.md", 1)]


def test_a_commit_opens_as_quoted_text(project, reason):
    text = project.json("read", hits(project, WHY)[0]["id"])["text"]
    assert "> It bans clients because" in text and "> M net/upload.py" in text


def test_a_path_filter_keeps_the_commits_that_changed_it(project, reason):
    assert reason in commits(project, "upload gateway", "--path", "net")
    assert reason not in commits(project, "upload gateway", "--path", "web")


def test_secrets_are_neither_stored_nor_shown(project):
    key = "ghp_" + "a1b2c3d4e5" * 4
    files = {"a.py": f'# The walrus login works with {key} only\npassword = "hunter2hunter2"\n'}
    project.commit(f"Rotate the walrus login\n\nThe old one was {key}", files)
    found = hits(project, "walrus login")
    shown = [str(found), *(project.run("read", hit["id"]).stdout for hit in found)]
    stored = [path.read_bytes() for path in Path(project.project.data).glob("*.sqlite*")]
    assert len(found) == 2
    for secret in ("a1b2c3d4e5", "hunter2"):
        assert not any(secret in text for text in shown)
        assert not any(secret.encode() in data for data in stored)


def test_commits_of_a_merged_branch_are_searched_and_guarded(project):
    project.commit("Start", {PATH: BUGGY})
    project.git("checkout", "-qb", "develop")
    fixed = BUGGY.replace(UNSAFE, SAFE)
    fix = project.commit("Compare in constant time\n\nFixes a timing leak.", {PATH: fixed})
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge branch 'develop'", "develop")
    assert commits(project, "timing leak") == [fix]
    project.write(PATH, BUGGY)
    assert len(findings(project)) == 1


def test_commits_of_a_subtree_are_searched_and_guarded(project, tmp_path):
    project.commit("Start", {"a.txt": "a\n"})
    library = type(project)(tmp_path / "library")
    library.commit("Add tokens", {PATH: BUGGY})
    fixed = BUGGY.replace(
        "    return session.u", "    if session.gone: raise Gone\n    return session.u"
    )
    fix = library.commit("Fix stale sessions", {PATH: fixed})
    project.git("fetch", "-q", str(library.root), "main")
    project.git("merge", "-q", "-sours", "--no-commit", "--allow-unrelated-histories", "FETCH_HEAD")
    project.git("read-tree", "--prefix=lib/", "-u", "FETCH_HEAD")
    project.commit("Add the library")
    assert commits(project, "stale sessions")[0] == fix
    project.write(f"lib/{PATH}", BUGGY)
    assert [path for _, path, _ in findings(project)] == [f"lib/{PATH}"]


def test_each_diff_is_read_once_whatever_is_checked_out(project, reason, diffs_read, tmp_path):
    project.run("refresh")
    project.git("checkout", "-qb", "old", "HEAD~")
    project.run("refresh")
    assert reason not in commits(project, WHY)
    project.git("checkout", "-q", "main")
    project.run("refresh")
    assert (
        commits(project, WHY)[0] == commits(project.worktree(tmp_path / "other"), WHY)[0] == reason
    )
    assert len(diffs_read) == len(set(diffs_read)) == 2


@pytest.mark.parametrize("name", ["index", "commits", "texts"])
def test_any_store_can_be_deleted(project, reason, name):
    project.write("a.md", "Upload must sleep at the gateway.\n")
    before = hits(project, WHY)
    Path(project.project.data, f"{name}.sqlite").unlink()
    assert hits(project, WHY) == before


def test_a_shallow_clone_says_so_until_it_is_deepened(project, reason, tmp_path):
    clone = project.clone(tmp_path / "clone", "--depth=1")
    assert "shallow" in clone.json("query", WHY)["notices"][0]
    clone.git("fetch", "-q", "--unshallow")
    assert commits(clone, WHY)[0] == reason and not clone.json("query", WHY)["notices"]


def test_a_project_in_a_subfolder_has_only_its_own_commits(project, reason):
    project.commit("Rename the gateway page", {"web/page.py": "TITLE = 2\n"})
    found = hits(project, "gateway", "--project", "net")
    assert [(hit["commit"][:7], hit["files"]) for hit in found] == [(reason, ["upload.py"])]


def test_a_question_does_not_wait_for_a_long_first_index(project, reason, monkeypatch):
    started = []
    monkeypatch.setenv("KG_BACKGROUND_REFRESH", "1")
    monkeypatch.setattr(background, "start", started.append)
    monkeypatch.setattr(backlog, "MAX_HISTORY", 1)
    project.write("net/CLAUDE.md", "- An upload is logged.\n")
    with locks.of_checkout(project.project, history.PART.name):
        report = project.json("query", WHY)
    assert [hit["kind"] for hit in report["hits"]] == ["rule"] and started
    assert "Still being indexed, and so not searched: the git history" in report["notices"][0]
    project.run("refresh")
    assert project.json("query", "--unanswered")["unanswered"] == []
    assert not project.json("query", WHY)["notices"]


def test_many_new_commits_are_left_to_a_refresh(project, reason, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_PATCHES", 1)
    assert "`kg refresh` finishes it" in project.json("query", WHY)["notices"][0]
    project.run("refresh")
    assert commits(project, WHY)[0] == reason


def test_the_hosts_memory_is_searched_in_place(project, monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "host"))
    for name in (f"-{ownership.slug(str(project.root))}", "-another-project"):
        folder = tmp_path / "host" / "projects" / name / "memory"
        folder.mkdir(parents=True)
        (folder / "deploy.md").write_text(f"# Deploys\n\nThe walrus cluster is frozen. {name}\n")
    (hit,) = hits(project, "walrus cluster")
    assert (hit["kind"], hit["path"], hit["line"]) == ("memory", "memory/deploy.md", 3)
    assert "another-project" not in project.json("read", hit["id"])["text"]
    assert not any(b"walrus" in p.read_bytes() for p in Path(project.project.data).glob("*.sql*"))
    shutil.rmtree(tmp_path / "host")
    assert hits(project, "walrus cluster") == []


def test_how_the_last_one_was_added_is_the_commit_that_made_its_files(project, monkeypatch):
    def on_day(day, message, files):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2024-03-{day:02}T12:00:00Z")
        return project.commit(message, files)

    on_day(1, "Add the Acme provider", {"providers/acme.py": "class AcmeProvider: ...\n"})
    files = {"providers/zeta.py": "class ZetaProvider: ...\n", "registry.py": "import zeta\n"}
    last = on_day(20, "Add Zeta", files)
    on_day(25, "Add a provider timeout", {"providers/acme.py": "class AcmeProvider: wait = 3\n"})
    best = hits(project, "how was the last provider added")[0]
    assert (best["commit"][:7], best["files"], best["date"]) == (last, [*files], "2024-03-20")


def test_a_change_to_the_code_is_a_likelier_reason_than_one_to_its_docs(project):
    message = "{} the quota of the spooler\n\nThe disk fills up, because nothing else limits it."
    project.commit(message.format("Cap"), {"spool.py": "quota = cap(spooler)\n"})
    project.commit(message.format("Set"), {"docs/spool.py": "quota = cap(spooler)\n"})
    found = hits(project, "Why does the spooler have a quota?")
    assert [hit["files"] for hit in found] == [["spool.py"], ["docs/spool.py"]]


def test_texts_that_only_share_the_subject_are_not_called_answers(project):
    for part in ("header", "footer", "margin", "title", "border", "font"):
        message = f"Fix the {part} of the invoice printer\n\nIt broke because of the driver."
        project.commit(message, {f"{part}.py": f"{part} = invoice(printer, paper)\n"})
    found = hits(project, "Why does the invoice printer use paper instead of SMTP?")
    assert found and {hit["confidence"] for hit in found} == {"low"}


def test_a_sweep_is_found_by_its_message_and_its_diff_is_not_read(project):
    project.commit("Start", {"a.py": "a = 1\n"})
    swept = {f"part{number}.py": "marmalade = 1\n" for number in range(41)}
    project.commit("Relicense everything", swept)
    assert hits(project, "relicense")[0]["file_count"] == 41
    assert hits(project, "marmalade") == []


def test_of_two_commits_with_one_title_the_one_that_explains_is_shown(project):
    title = "Stop sorting the extra dependencies"
    project.commit(f"{title}\n\nIn Ruby order matters.", {"docs/store.py": "keep(order)\n"})
    project.commit(title, {"store.py": "extra = dependencies\n"})
    (found,) = hits(project, "Why are the extra dependencies not sorted?")
    assert "In Ruby order matters" in found["excerpt"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Why is there no upload over gopher?", "Drop gopher\n\nNo gateway needs to speak it."),
        ("Why doesn't upload support gopher?", "Drop gopher\n\nNo gateway needs to speak it."),
        ("Why is the upload pause called backoff?", "Rename the pause, so that it matches the RFC"),
        ("Why does upload sleep 45 seconds?", "Sleep 45 seconds, because bans last for 40"),
    ],
)
def test_a_reason_for_something_else_nearby_is_no_answer(project, reason, question, answer):
    project.commit("Note the port", {"net/ports.py": "gopher = 70\n"})
    project.commit(
        "Log each upload\n\nSupport needs to see how long we sleep, in seconds.",
        {"net/log.py": "".join(f"log(upload, pause, backoff, {n})\n" for n in range(60))},
    )
    found = hits(project, question)
    assert found and {hit["confidence"] for hit in found} == {"low"}
    explained = project.commit(answer, {"net/upload.py": f"{PAUSED}upload(pause, backoff)\n"})
    sure = [hit["commit"][:7] for hit in hits(project, question) if hit["confidence"] == "high"]
    assert sure == [explained]


def test_a_remark_on_a_constant_explains_its_value_without_naming_it(project):
    project.write("list.py", "# No more, because a phone cannot show them.\nPAGE_SIZE = 40\n")
    assert project.json("query", "Why is PAGE_SIZE 40?")["covered"]


def test_of_two_equal_reasons_the_later_comes_first(project, monkeypatch):
    monkeypatch.setattr(repository_search, "_LONG_HISTORY", 1)
    message = "{} the quota\n\nThe spooler fills the disk, because nothing else limits it."
    earlier = project.commit(message.format("Cap"), {"aa.py": "quota = 10\n"})
    later = project.commit(message.format("Set"), {"bb.py": "quota = 20\n"})
    found = hits(project, "Why does the spooler have a quota?", "--explain")
    assert [hit["commit"][:7] for hit in found] == [later, earlier]
    assert found[0]["explain"]["times"]["reason"] > found[1]["explain"]["times"]["reason"]
