import codecs

import pytest

from knowledge_graph.documents import blocks
from knowledge_graph.entries import parser
from tests.catalog.test_rule_index import indexed

GUIDE = """\
---
description: Never read front matter as a rule
---
# Billing

This file provides guidance to Claude Code when working with code in this repository.

## Day to day
Amounts are whole cents. Never round twice.

- Run `make check` first
  - Do not skip the
    slow suite

```sh
# Never read code as a rule
```

    Never read indented code either

<!-- Never read a comment -->

<rules>
1. 禁止在事务里调用网关
</rules>

| Task | How |
|---|---|
| Refund | Avoid the admin page |

> Don't retry a charge.

### Things to avoid
- Floats for money
"""


def prohibitions(text):
    rules = (found.rule for found in parser.parse(text, "CLAUDE.md", "."))
    return [(rule.line, rule.text) for rule in rules if rule.section == "prohibition"]


def test_prohibitions_are_found_under_any_heading_and_never_in_code():
    assert prohibitions(GUIDE) == [
        (9, "Amounts are whole cents. Never round twice."),
        (12, "Do not skip the slow suite"),
        (24, "禁止在事务里调用网关"),
        (29, "Refund | Avoid the admin page"),
        (31, "Don't retry a charge."),
        (34, "Things to avoid: Floats for money"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "**NEVER** force-push",
        "⚠️ Don’t edit the lock file",
        "Use the queue; never call the gateway directly",
        "Handlers must not block",
        "Direct pushes are forbidden.",
        "No default exports",
        "- [ ] Avoid sleeping in tests",
        "不要提交密钥",
        "本番環境では実行しないでください",
    ],
)
def test_orders_forbid(text):
    assert len(prohibitions(text)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "The cache never expires.",
        "We batch writes to avoid a copy.",
        "You don't need Docker.",
        "Why do we never retry?",
        "Call `never (again)` to stop.",
        "No setup is needed.",
        "No telemetry: it all stays local.",
        "缓存用于避免重复查询",
    ],
)
def test_descriptions_do_not(text):
    assert prohibitions(text) == []


def test_a_long_paragraph_gives_only_its_forbidding_sentence():
    filler = "The ledger keeps one row for each movement, e.g. a refund.\n" * 5
    assert prohibitions(f"{filler}Never update a row. It is all audited.") == [
        (6, "Never update a row.")
    ]


def test_an_id_survives_moving_and_rewrapping():
    texts = ("- Never round twice\n", "# New\n\n* Never round\n  twice.\n")
    assert len({found.rule.id for text in texts for found in parser.parse(text, "n", "m")}) == 1


@pytest.mark.parametrize(
    "saved",
    [
        GUIDE.encode("utf-8-sig"),
        GUIDE.replace("\n", "\r\n").encode(),
        GUIDE.replace("\n", "\r").encode(),
        GUIDE.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + GUIDE.encode("utf-16-be"),
    ],
    ids=["bom", "crlf", "cr", "utf-16", "utf-16-be"],
)
def test_a_node_reads_the_same_however_it_was_saved(project, saved):
    project.write("CLAUDE.md", GUIDE)
    expected = indexed(project)
    project.write("CLAUDE.md", saved)
    assert indexed(project) == expected


@pytest.mark.parametrize(
    ("title", "summary"),
    [
        ("E2E (Playwright)", "E2E (Playwright)"),
        ("API (AGENTS.md)", "API"),
        ("CLAUDE.md (UI)", "UI"),
    ],
)
def test_a_summary_keeps_its_brackets_in_pairs(title, summary):
    assert parser.summary_of(blocks.split(f"# {title}\n")) == summary
