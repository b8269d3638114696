import pytest

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import nodes
from knowledge_graph.runtime import lookup
from knowledge_graph.runtime.knowledge import rules


def indexed(project):
    with index.current(project.project, rule_index.PART) as db:
        return [(e.path, e.text) for e in rule_index.select(db)], rule_index.problems(db)


def told(project, *modules):
    """What a hook would find, with no refresh."""
    db = lookup.open_index(project.project)
    found = rules.prohibitions(project.project, db, modules)
    db.close()
    return [f"{rule.path}:{rule.line} {rule.text}" for rule in found]


def test_an_edit_is_seen_at_once(project):
    project.write("a/CLAUDE.md", "- One\n")
    project.write("b/CLAUDE.md", "- Two\n")
    indexed(project)
    project.write("a/CLAUDE.md", "- Three\n")
    (project.root / "b/CLAUDE.md").unlink()
    assert indexed(project) == ([("a/CLAUDE.md", "Three")], [])


def test_a_broken_or_outside_node_is_named_and_hides_nothing(project, tmp_path):
    (tmp_path / "private.md").write_text("- Never show this\n")
    project.write("fine/CLAUDE.md", "- Fine\n")
    project.write("cut/CLAUDE.md", b"\xff\xfea\x00b")
    (project.root / "CLAUDE.md").symlink_to(tmp_path / "private.md")
    entries, problems = indexed(project)
    assert entries == [("fine/CLAUDE.md", "Fine")]
    assert problems[0].startswith("CLAUDE.md leads outside")
    assert problems[1].startswith("cut/CLAUDE.md: broken")
    for path in (".", "../other"):
        with pytest.raises(UserError, match="outside the project"):
            nodes.nearest(project.project, path)


@pytest.mark.parametrize("pointer", [None, "@AGENTS.md\n", "AGENTS.md", "# a\n\nSee @AGENTS.md\n"])
def test_a_link_or_pointer_stands_for_its_target(project, pointer):
    project.write("a/AGENTS.md", "Never push.\n")
    if pointer:
        project.write("a/CLAUDE.md", pointer)
    else:
        (project.root / "a/CLAUDE.md").symlink_to("AGENTS.md")
    assert indexed(project)[0] == [("a/AGENTS.md", "Never push.")]
    assert told(project, "a") == ["a/AGENTS.md:1 Never push."]
    assert nodes.nearest(project.project, "a/b/new.py").path == "a/AGENTS.md"


def test_a_rule_that_left_the_file_is_not_told_even_before_a_refresh(project):
    project.write("a/CLAUDE.md", "- Never one\n- Never two\n- Never three\n- Prefer four\n")
    indexed(project)
    project.write("a/CLAUDE.md", "# a\n<!--\n- Never one\n-->\n- Never\n  three\n")
    assert told(project, "a") == ["a/CLAUDE.md:5 Never three"]


def test_a_path_scoped_rule_belongs_to_the_modules_it_names(project):
    scope = '---\npaths:\n  - "a/**"\n  - b/**/*\n  - **/*.ts\n---\n'
    project.write(".claude/rules/db.md", f"{scope}Never drop a table.\n")
    indexed(project)
    assert told(project, "a", "b") == [".claude/rules/db.md:7 Never drop a table."]
    assert told(project, ".") == []


def test_claude_code_reads_a_nested_agents_file_only_without_a_root_claude_file(project):
    project.write("a/AGENTS.md", "Never push.\n")
    assert rules.claude_loads(project.project, "a/AGENTS.md")
    project.write("CLAUDE.md", "Root\n")
    assert not rules.claude_loads(project.project, "a/AGENTS.md")
    project.write("a/CLAUDE.md", "@AGENTS.md\n")
    assert rules.claude_loads(project.project, "a/AGENTS.md")


def test_a_first_reading_that_was_cut_off_carries_on(project, monkeypatch):
    for name in "abcde":
        project.write(f"{name}/CLAUDE.md", f"- Never import from {name} directly.\n")
    load, opened = nodes.load, []

    def dying(where, path):
        opened.append(path[0])
        if opened == list("abcd"):
            raise KeyboardInterrupt
        return load(where, path)

    monkeypatch.setattr(rule_index, "_BATCH", 2)
    monkeypatch.setattr(nodes, "load", dying)
    with pytest.raises(KeyboardInterrupt):
        indexed(project)
    assert len(indexed(project)[0]) == 5 and "".join(opened) == "abcdcde"
