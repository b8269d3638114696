"""A partial clone is never made to download, and its owner is told what that costs."""

import pytest

from knowledge_graph.runtime import git
from tests.guard.support import BUGGY, PATH, SAFE, UNSAFE, apply


@pytest.fixture
def clone_of(project, tmp_path, monkeypatch):
    """Clones with a filter. The clone's `calls()` lists the git commands run since."""
    project.git("config", "uploadpack.allowFilter", "true")
    project.commit("Add tokens", {PATH: BUGGY})
    project.commit("Fix timing leak", {PATH: BUGGY.replace(UNSAFE, SAFE)})
    for number in range(16):
        project.commit(f"Fix limit {number}", {"api/limits.py": f"limit = compute({number})\n"})

    def clone_of(kind):
        options = [f"--filter={kind}"] if kind else []
        clone = project.clone(tmp_path / (kind.partition(":")[0] or "whole"), *options)
        clone.git("config", "protocol.file.allow", "always")
        trace = clone.root.with_suffix(".trace")
        monkeypatch.setenv("GIT_TRACE", str(trace))
        clone.calls = lambda: [line for line in trace.read_text().split("\n") if "built-in" in line]
        return clone

    return clone_of


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_the_remote_is_never_called(clone_of, kind):
    clone = clone_of(kind)
    clone.run("install")
    clone.run("remember", "Never compare with ==", "--in", "auth", "--pattern", "== expected")
    for command in (["refresh"], ["init"], ["query", "timing"], ["why", f"{PATH}:6"], ["status"]):
        clone.run(*command)
    assert clone.calls() and not [call for call in clone.calls() if "upload-pack" in call]


def test_what_is_missing_is_not_asked_for_again_and_again(clone_of):
    counts = []
    for kind in ("", "blob:none"):
        clone = clone_of(kind)
        clone.run("refresh")
        counts.append(sum("git log" in call for call in clone.calls()))
    whole, partial = counts
    assert partial <= 2 * whole


def test_the_cost_is_named_and_the_remedy_works(clone_of):
    clone = clone_of("blob:none")
    for command in ("install", "status", "doctor"):
        said = " ".join(clone.run(command).output.split())
        assert "partial clone" in said and "git fetch --refetch" in said
    if "--refetch" not in clone.git("fetch", "--git-completion-helper"):
        pytest.skip("--refetch came with git 2.36")
    clone.git("fetch", "--refetch", "--no-filter")
    clone.git("config", "--unset", "remote.origin.partialclonefilter")
    clone.run("refresh")
    assert "partial clone" not in clone.run("doctor").output
    assert "Fix timing leak" in apply(clone, PATH, SAFE, UNSAFE)


def test_missing_contents_are_an_error_of_their_own(clone_of):
    with pytest.raises(git.NotFetched, match="partial clone"):
        git.run(str(clone_of("blob:none").root), "show", "HEAD~3")


def test_a_check_against_a_base_may_fetch_that_base(clone_of):
    assert clone_of("blob:none").json("check", "--base", "HEAD~3")["files"] == 1


def test_a_transfer_that_is_asked_for_by_name_still_runs(project, tmp_path):
    head = project.commit("Start")
    git.run(str(tmp_path), "clone", "-q", project.root.as_uri(), "copy")
    assert git.head(str(tmp_path / "copy")).startswith(head)
