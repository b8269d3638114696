import random

import pytest

from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import TextFile
from knowledge_graph.entries import markup, parser
from knowledge_graph.entries.editor import Editor, NodeFull
from knowledge_graph.entries.model import Entry

PIECES = [
    "# Title",
    "## Prohibitions",
    "## When Changing",
    "### conventions",
    "Conventions\n-----------",
    "## Setup",
    "",
    "",
    "Some prose,\nwrapped. Never skip it.",
    "- A bullet (a3f21b9)",
    "* Starred\n  - nested\n    and wrapped",
    "1. First",
    "> Quoted",
    "```\n## Conventions\n- code\n<!-- kg id=sample-1 -->\n```",
    "    indented code",
    "<!-- the user's comment -->",
    "<details>\n<summary>More</summary>",
    "| a | b |\n|---|---|\n| 1 | 2 |",
    "禁止 \udce9 \x0c \u2028 text  ",
    "<!-- knowledge-graph:codex begin -->\n## Ours\nCall it.\n<!-- knowledge-graph:codex end -->",
]
TEXTS = ["Never `a == b`", r'Match \d+ and "x"', "不要 <b>x</b> -->", "Use [a](b) | c"]
VALUES = ["", "a b", '"', "-->", "--", "\\", "x\ny", "é=1", "a>b"]


def parsed(text):
    return [found.rule for found in parser.parse(TextFile(text).readable, "n", "m")]


def stated(rule):
    return rule.text, rule.section, rule.evidence, dict(rule.meta)


def random_rule(chance, rule_id):
    return Entry(
        rule_id,
        chance.choice(TEXTS),
        "m",
        section=chance.choice(list(markup.TITLES)),
        evidence=chance.choice([(), ("a3f21b9",), ("a3f21b9", "8c4e01d")]),
        meta={"pattern": chance.choice(VALUES)},
    )


@pytest.mark.parametrize("seed", range(150))
def test_any_edits_read_back_and_undoing_them_restores_every_byte(seed):
    chance = random.Random(seed)
    newline = chance.choice(["\n", "\r\n", "\r"])
    pieces = ["Intro", *chance.choices(PIECES, k=chance.randrange(9))]
    original = ("\n".join(pieces) + chance.choice(["", "\n"])).replace("\n", newline)
    users = [stated(rule) for rule in parsed(original)]
    text, ours = original, {}
    for step in range(8):
        editor = Editor(text, "n")
        action = chance.choice(["add", "add", "replace", "remove"]) if ours else "add"
        rule_id = f"m-{step}" if action == "add" else chance.choice(sorted(ours))
        if action == "remove":
            editor.remove(rule_id)
            del ours[rule_id]
        else:
            rule = random_rule(chance, rule_id)
            getattr(editor, action)(rule)
            ours[rule_id] = stated(rule)
        text = editor.text
        assert {r.id: stated(r) for r in parsed(text) if r.origin != "prose"} == ours
        assert [stated(r) for r in parsed(text) if r.origin == "prose"] == users
    for rule_id in ours:
        editor = Editor(text, "n")
        editor.remove(rule_id)
        text = editor.text
    assert text == original


def test_a_rule_joins_the_users_list_under_the_same_heading():
    editor = Editor("## Conventions\n* Tabs\n\n## Setup\n", "n")
    editor.add(Entry("m-1", "Short names", "m"))
    assert editor.text == (
        "## Conventions\n* Tabs\n\n<!-- kg section=convention -->\n\n"
        "* Short names (stated)\n\n<!-- kg id=m-1 -->\n\n## Setup\n"
    )


def test_a_formatter_may_wrap_our_bullets_and_space_them_out():
    spaced = (
        "# m\n\n<!-- kg section=prohibition -->\n\n## Prohibitions\n\n"
        "- Never\n  one (stated)\n\n<!-- kg id=m-1 -->\n\n"
        "- Never two (stated)\n  <!-- kg id=m-2 -->\n"
    )
    assert [(r.id, r.text) for r in parsed(spaced)] == [("m-1", "Never one"), ("m-2", "Never two")]
    editor = Editor(spaced, "n")
    editor.remove("m-1")
    editor.remove("m-2")
    assert editor.text.strip() == "# m"


def test_an_unclosed_code_block_is_refused():
    with pytest.raises(UserError, match="ends inside a code block"):
        Editor("```\ncode\n", "n").add(Entry("m-1", "Tabs", "m"))


def test_a_merge_conflict_is_refused_unless_it_is_an_example():
    conflict = "<<<<<<< HEAD\n- Ours\n=======\n- Theirs\n>>>>>>> other\n"
    with pytest.raises(UserError, match="has a merge conflict"):
        Editor(f"- Both\n{conflict}", "n")
    assert conflict in Editor(f"```\n{conflict}```\n", "n").text


def test_our_part_stops_at_twenty_lines_as_the_model_sees_it():
    editor = Editor("", "n")
    for number in range(18):
        editor.add(Entry(f"m-{number}", f"Rule {number}", "m"), "# m")
    assert sum(line[:1] not in ("", "<") for line in editor.text.splitlines()) == 20
    with pytest.raises(NodeFull, match="already has 18 rules"):
        editor.add(Entry("m-x", "One more", "m"))


@pytest.mark.parametrize("mine", ["- Mine\n", "  - Mine, nested\n", "- Mine\n- Mine too\n"])
def test_a_bullet_typed_between_ours_and_its_comment_stays_the_users(mine):
    node = f"# m\n\n- Ours (a3f21b9)\n{mine}<!-- kg id=m-1 origin=history -->\n"
    ours, *others = parsed(node)
    assert (ours.id, ours.text) == ("m-1", "Ours")
    assert {rule.origin for rule in others} == {"prose"}

    editor = Editor(node, "n")
    editor.replace(Entry("m-1", "New", "m"))
    assert editor.text == f"# m\n\n- New (stated)\n\n<!-- kg id=m-1 -->\n{mine}"
    editor = Editor(node, "n")
    editor.remove("m-1")
    assert editor.text == f"# m\n\n{mine}"


@pytest.mark.parametrize("space", ["\xa0", "\u3000"])
def test_a_wide_space_still_makes_a_heading_or_a_bullet(space):
    rules = parsed(f"##{space}To{space}avoid\n-{space}Globals\n-{space}Sleeps\n")
    assert [(rule.section, rule.text) for rule in rules] == [
        ("prohibition", "To avoid: Globals"),
        ("prohibition", "To avoid: Sleeps"),
    ]
