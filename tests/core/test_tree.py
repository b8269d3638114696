import pytest

from knowledge_graph.core import tree
from tests.sandbox import Sandbox


@pytest.mark.parametrize("git", [True, False])
def test_only_the_projects_own_files_are_listed(tmp_path, git):
    project = Sandbox(tmp_path / "plain", git=git)
    project.write(".gitignore", "build/\n")
    project.write(".knowledge/config.yaml", "exclude: [legacy, '*.snap']\n")
    own = ["my dir/it's.py", "src/a.py", "模块/b.py"]
    foreign = ["build/a.o", ".venv/a.py", "web/node_modules/a.js", "legacy/a.py", "src/a.snap"]
    skill = ".claude/skills/knowledge-graph/SKILL.md"
    for path in [*own, *foreign, skill, f"web/{skill}"]:
        project.write(path, "x")
    Sandbox(project.root / "nested").write("a.py", "x")
    assert tree.files(project.project) == [".gitignore", ".knowledge/config.yaml", *own]


def test_deleted_files_and_nested_worktrees_are_left_out(project):
    project.commit("Start", {"a.py": "a", "b.py": "b"})
    project.worktree("inner")
    (project.root / "b.py").unlink()
    assert tree.files(project.project) == ["a.py"]


def test_a_node_ignored_by_name_counts_but_one_in_an_ignored_folder_does_not(project):
    project.write(".gitignore", "CLAUDE.md\nbuild/\n")
    for path in ("a/CLAUDE.md", "b/claude.md", "build/CLAUDE.md", "a/other.md"):
        project.write(path, "x")
    assert tree.named(project.project, ["CLAUDE.md"]) == ["a/CLAUDE.md", "b/claude.md"]


def test_a_project_inside_an_ignored_folder_still_has_files(project):
    project.write(".gitignore", "*\n")
    inner = Sandbox(project.root / "inner", git=False)
    inner.write("a.py", "x")
    assert tree.files(inner.project) == ["a.py"]
