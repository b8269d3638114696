import pytest

from knowledge_graph.runtime.knowledge.rules import INDEX_PATH
from knowledge_graph.runtime.text import tokens


@pytest.fixture
def installed(project):
    project.run("install")
    return project


def test_each_node_has_a_line_and_git_ignores_the_file(installed):
    installed.write("api/CLAUDE.md", "# Public @routes\n- Never block\n- Use JSON\n")
    installed.write("@web/AGENTS.md", "Use tabs.\n")
    installed.run("refresh")
    assert installed.read(INDEX_PATH).splitlines()[2:] == [
        "- `@web/AGENTS.md`: 1 rule",
        "- `api/CLAUDE.md`: Public routes, 1 prohibition",
    ]
    assert installed.git("check-ignore", INDEX_PATH) == INDEX_PATH


@pytest.mark.parametrize("name", ["service", "服务模块"])
def test_a_thousand_nodes_fit_in_500_tokens_with_prohibitions_first(installed, name):
    for number in range(999):
        installed.write(f"{name}{number}/CLAUDE.md", f"# What {name} does, at length\n- Use tabs\n")
    installed.write("z/deep/down/CLAUDE.md", "- Never block\n")
    installed.run("refresh")
    text = installed.read(INDEX_PATH)
    assert tokens.estimate(text) <= 500 and "z/deep/down/CLAUDE.md" in text
    assert f"\n{1000 - text.count('CLAUDE.md')} more" in text


def test_it_follows_the_nodes_and_comes_back_if_deleted(installed):
    rule = installed.json("remember", "Never block")
    (installed.root / INDEX_PATH).unlink()
    installed.run("refresh")
    assert rule["path"] in installed.read(INDEX_PATH)
    installed.run("withdraw", rule["id"], "--reason", "No")
    assert not installed.exists(INDEX_PATH)


def test_a_project_that_has_not_installed_gets_no_file(project):
    project.write("CLAUDE.md", "- Never block\n")
    project.run("refresh")
    assert not project.exists(".claude")
