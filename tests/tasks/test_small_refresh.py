"""A refresh that follows only what changed ends where a first one would."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from knowledge_graph.core import tree
from knowledge_graph.entries import candidates
from knowledge_graph.mining import history
from knowledge_graph.runtime.guard import checks
from knowledge_graph.search import query, text_source
from knowledge_graph.tasks import init, parked_indexes, refresh

_LEARNED = (
    "SELECT * FROM imports",
    "SELECT path, names FROM import_sources",
    "SELECT hash, path, present FROM history",
    "SELECT hash, terms FROM subjects",
    "SELECT hash, path FROM fix_hunks JOIN fixes USING (hash)",
    "SELECT * FROM line_uses",
    "SELECT path, text FROM entries",
)
_FIXED = "import lib.b\n\ndef total(items):\n    return sum(item.price for item in items or [])\n"


def learned(project):
    refresh.refresh(project.project)
    with closing(sqlite3.connect(project.project.index_path)) as db:
        found = [sorted(db.execute(each)) for each in _LEARNED]
    with text_source.opened(project.project) as texts:
        return [*found, sorted(map(tuple, texts.execute("SELECT text, line FROM passages")))]


def assert_as_from_scratch(project):
    followed = learned(project)
    for path in Path(project.project.checkout_data).glob("*.sqlite*"):
        path.unlink()
    assert followed == learned(project)


@pytest.fixture
def indexed(project):
    files = {
        "lib/CLAUDE.md": "- Never log a card number.\n",
        "lib/a.py": _FIXED.replace(" or []", ""),
        "lib/b.py": "import lib.c\n# The server hangs up after three tries.\n",
        "web/d.py": "import lib.a\n",
    }
    project.commit("Start", files)
    refresh.refresh(project.project)
    return project


def forbid(monkeypatch, module, name):
    def refuse(*_, **__):
        raise AssertionError(f"{name} was called")

    monkeypatch.setattr(module, name, refuse)


def test_edits_additions_moves_and_their_undoing_are_all_followed(indexed):
    steps = (
        lambda: indexed.commit("Fix the total of no items", {"lib/a.py": _FIXED}),
        lambda: indexed.write("lib/b.py", "import web.d\n# Now it waits for ever instead.\n"),
        lambda: indexed.git("checkout", "--", "lib/b.py"),
        lambda: indexed.write("lib/c.py", "import lib.a\n"),
        lambda: indexed.commit("Ignore it", {".gitignore": "c.py\n"}),
        lambda: (indexed.git("mv", "lib/a.py", "lib/e.py"), indexed.git("commit", "-m", "Move")),
        lambda: indexed.git("sparse-checkout", "set", "web"),
        lambda: indexed.git("sparse-checkout", "disable"),
        lambda: indexed.git("reset", "--hard", "HEAD~2"),
    )
    for step in steps:
        step()
        assert_as_from_scratch(indexed)


def test_an_edit_lists_no_files_and_mines_no_rules(indexed, monkeypatch):
    forbid(monkeypatch, tree, "files")
    forbid(monkeypatch, init, "gated")
    indexed.commit("Fix the total", {"lib/a.py": _FIXED, "web/d.py": "import lib.b\n"})
    assert ("web/d.py", "lib/b.py") in learned(indexed)[0]


def test_a_node_is_found_by_the_name_of_a_file_that_a_commit_added(indexed):
    indexed.commit("Add", {"lib/zeppelin.py": "x = 1\n"})
    hits = query.ask(indexed.project, "zeppelin", query.Options(kinds=["node"]))["hits"]
    assert [hit["path"] for hit in hits] == ["lib/CLAUDE.md"]


def test_a_file_with_no_comment_is_not_searched_for_secrets(monkeypatch):
    forbid(monkeypatch, text_source, "masked")
    assert not list(text_source.documents("tests/recorded.yaml", "body: some recorded words\n"))


def test_the_commit_that_makes_a_pair_strong_has_it_proposed(project):
    for number in range(4):
        assert not candidates.load_all(project.project)
        project.commit("Add a field", {"api/schema.py": f"{number}", "web/form.js": f"{number}"})
        refresh.refresh(project.project)
    assert any("form.js" in each.entry.text for each in candidates.load_all(project.project))


@pytest.fixture
def away(indexed, monkeypatch):
    """On a branch that lies far from `home`, where it was indexed before."""
    monkeypatch.setattr(parked_indexes, "FAR", 3)
    indexed.git("branch", "old")
    indexed.git("checkout", "-b", "home")
    for number in range(4):
        indexed.commit("Retry", {"web/d.py": f"# It tries again for {number} whole seconds.\n"})
    refresh.refresh(indexed.project)
    indexed.git("checkout", "old")
    refresh.refresh(indexed.project)
    return indexed


def parked(project):
    return list(Path(project.project.checkout_data, parked_indexes.FOLDER).iterdir())


def test_returning_to_a_distant_branch_reads_none_of_it_again(away, monkeypatch):
    away.git("checkout", "home")
    with monkeypatch.context() as patched:
        forbid(patched, history, "append")
        forbid(patched, text_source, "documents")
        refresh.refresh(away.project)
    assert "3 whole seconds" in query.ask(away.project, "tries again seconds")["hits"][0]["excerpt"]
    assert_as_from_scratch(away)


def test_what_changed_meanwhile_is_kept_on_returning(away):
    away.run("remember", "Never force a push", "--local", "--command", "git push --force")
    away.commit("Add a rule", {"web/CLAUDE.md": "- Never cache a page.\n"})
    away.git("checkout", "home")
    away.commit("Go on", {"lib/c.py": "import lib.a\n"})
    refresh.refresh(away.project)
    assert "Never force a push" in Path(checks.list_path(away.project)).read_text("utf-8")
    assert_as_from_scratch(away)


@pytest.mark.parametrize("harm", [lambda path: path.write_bytes(b"x" * 9000), Path.unlink])
@pytest.mark.parametrize("name", ["index.sqlite", "texts.sqlite"])
def test_a_broken_copy_is_passed_over(away, harm, name):
    harm(parked(away)[0] / name)
    away.git("checkout", "home")
    assert_as_from_scratch(away)


def test_a_copy_goes_with_its_commit(away):
    assert parked(away)
    away.git("branch", "-D", "home")
    shutil.rmtree(away.root / ".git/logs")
    away.git("gc", "--prune=now")
    refresh.refresh(away.project)
    assert not parked(away)


def test_a_copy_expires(away):
    os.utime(parked(away)[0], (0, 0))
    refresh.refresh(away.project)
    assert not parked(away)
