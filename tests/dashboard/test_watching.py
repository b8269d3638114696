import errno
import shutil
import threading
from pathlib import Path

import pytest

from knowledge_graph.core import file_watcher
from tests.dashboard.support import propose, shop


@pytest.fixture
def until(project):
    """Waits for a change to a path, and returns all that changed until then."""
    shop(project)
    project.commit("Ignore output", {".gitignore": "*.log\nbuild/\n"})
    project.run("refresh")
    stop = threading.Event()
    deadline = threading.Timer(60, stop.set)
    deadline.start()
    batches = file_watcher.changes(project.project, stop)
    assert next(batches) == set()

    def wait(wanted):
        heard = set()
        while wanted not in heard:
            heard |= {Path(p).relative_to(project.root).as_posix() for p in next(batches)}
        return heard

    yield wait
    deadline.cancel()
    batches.close()


def test_edits_commits_and_candidates_are_heard(project, until):
    project.write("auth/jwt/keys.py", "KEY = 1\n")
    assert until("auth/jwt/keys.py") == {"auth/jwt/keys.py"}
    project.commit("Add a key")
    assert until(".git") == {".git"}
    candidate = f".knowledge-graph/candidates/{propose(project, 'Version every route')}.json"
    assert candidate in until(candidate)


def test_the_index_and_ignored_files_are_not(project, until):
    project.run("refresh")
    project.run("status")
    for path in ("auth/debug.log", "build/out.js", "node_modules/x/index.js", "api/last.py"):
        project.write(path, "")
    assert until("api/last.py") == {"api/last.py"}


def test_a_folder_that_is_new_or_made_anew_is_watched(project, until):
    shutil.rmtree(project.root / "api")
    for folder in ("api", "billing"):
        (project.root / folder).mkdir()
    until("billing")
    for path in ("api/new.py", "billing/new.py"):
        project.write(path, "")
        assert path in until(path)


def test_broken_settings_do_not_end_the_watch(project, until):
    project.write(".knowledge/config.yaml", "exclude: [")
    until(".knowledge")
    project.write(".knowledge/config.yaml", "exclude: [docs/]\n")
    until(".knowledge/config.yaml")
    project.write("docs/index.md", "")
    project.write("api/last.py", "")
    assert "docs/index.md" not in until("api/last.py")


def test_polling_takes_over_when_the_system_has_no_watch_left(project, monkeypatch, request):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(file_watcher.Observer, "schedule", refuse)
    monkeypatch.setattr(file_watcher, "_POLL_SECONDS", 0.1)
    until = request.getfixturevalue("until")
    project.write("auth/jwt/keys.py", "KEY = 1\n")
    assert until("auth/jwt/keys.py") == {"auth/jwt/keys.py"}
