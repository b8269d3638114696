"""The page says what the command line says, and hides nothing behind a count."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from knowledge_graph.entries import similar
from tests.dashboard.support import RULE, converse, propose, read_as_agent, shop
from tests.hooks.support import edit, fire, prompt, read, teach

NOTE = """## Steps

See [the guide](https://example.invalid/guide), [this](javascript:alert(1)) and <b>raw</b>.

```sh
make release
```

| Step | Who |
|---|---|
| Tag | You |
"""
SKILL = """---
name: ship
description: Publish the zeppelin to the registry
---
# Shipping
- Never skip the hangar checklist
- Run the packer
"""


def remember(project, text, *options):
    return project.json("remember", text, *options)["id"]


def card(page, title):
    return page.locator("section.card", has=page.get_by_role("heading", name=title))


def test_a_module_shows_every_rule_that_applies_and_where_it_is_from(project, visit):
    project.commit("Start", {"core/src/parts/a.py": "", "core/src/b.py": "", "web/c.py": ""})
    remember(project, "Sign each commit")
    remember(project, "Keep exports sorted", "--in", "core")
    remember(project, "Name parts in the singular", "--in", "core/src/parts")
    remember(project, "Escape all markup", "--in", "core/src", "--in", "web")
    remember(project, "Prefer early returns", "--local")
    for module, count in (("core/src/parts", 5), ("core/src", 4), ("web", 3)):
        explained = project.json("why", module)["entries"]
        rows = card(visit(f"map?module={module}"), f"Rules that apply ({count})").locator(".row")
        expect(rows).to_contain_text([each["text"] for each in explained])
        reading = project.json("read", module)
        for path in (reading["path"], *reading["also"]):
            expect(rows.filter(has=rows.page.get_by_text(re.compile(f"^{path}:")))).to_have_count(1)


def test_partners_come_in_the_commands_order_and_all_can_be_reached(project, visit):
    for number in range(10):
        for _ in range(3):
            project.change("hub/a.py", f"rare{number}/a.py")
    for _ in range(14):
        project.change("hub/a.py", "often/a.py")
    for _ in range(3):
        project.change("often/a.py")
    pairs = project.json("cochange", "--limit", "0")["modules"]
    partners = [({each["path"], each["partner"]} - {"hub"}).pop() for each in pairs]
    page = visit("map?module=hub")
    page.get_by_role("link", name="All 11").click()
    expect(card(page, "Changes with").locator("p.path")).to_have_text(partners)
    assert partners[0] == "often"


def test_a_delivery_keeps_the_words_that_were_said_then(project, visit):
    rule = shop(project)
    read_as_agent(project, "auth/views.py")
    project.run("remember", "Never compare tokens by hand", "--replaces", rule)
    row = visit("injected").locator(".row", has_text=rule)
    expect(row.locator("blockquote")).to_contain_text(RULE)
    expect(row).to_contain_text("Changed since")


def test_every_kind_of_delivery_shows_its_text_and_is_counted(project, visit):
    teach(project)
    note = ("note", "add", "--category")
    decision = project.json(*note, "decisions", "Queue choice", stdin="We took Redis.")["id"]
    hinted = project.json(*note, "workflows", "Zeppelin mooring", stdin="Tie the mast.")["id"]
    checked = remember(project, "Keep certificates checked", "--pattern", "verify=False")
    project.run("refresh")
    project.write("other0/notes.py", "get(verify=False)\n")
    said = [
        fire(project, "SessionStart"),
        prompt(project, "how does zeppelin mooring work"),
        edit(project, "other0/notes.py", new="get(verify=False)\n"),
        edit(project, "auth/login.py", new="x = 1\n"),
    ]
    for text, words in zip(said, ("Redis", "Zeppelin", "verify=False", "api"), strict=True):
        assert words in text
    page = visit("injected")
    expect(page.locator("blockquote").first).to_be_visible()
    assert "\n".join(page.locator("blockquote").all_text_contents()[::-1]) == "\n".join(said)
    for entry in (decision, hinted, checked):
        times = project.json("why", entry)["entries"][0]["use"]["delivered"]
        assert times >= 1
        expect(visit(f"entry?id={entry}").locator("main")).to_contain_text(f"Injected{times} time")


def test_delivered_words_are_masked_kept_outside_the_project_and_forgotten(project, home):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    project.commit("Start", {"api/AGENTS.md": f"- Never print {secret}\n", "api/a.py": ""})
    project.commit("Guide", {"CLAUDE.md": "# Guide\n"})
    session = converse(project, "Look at the routes")
    project.run("refresh")
    assert secret in read(project, "api/a.py", session_id=session)
    (kept,) = Path(home).rglob("delivered.jsonl")
    assert "Never print [masked]" in kept.read_text() and secret not in kept.read_text()
    project.run("sessions", "forget", session)
    assert kept.read_text() == ""


@pytest.mark.parametrize("gap", [300, 500])
def test_two_quick_clicks_admit_one_candidate_which_can_be_undone(project, visit, gap):
    shop(project)
    for text in ("Version every route", "Paginate each list", "Answer in snake case"):
        propose(project, text)
    before = project.json("review")["candidates"]
    page = visit("review")
    page.get_by_role("button", name="Admit").first.hover()
    for _ in range(2):
        page.mouse.down()
        page.mouse.up()
        page.wait_for_timeout(gap)
    expect(page.locator(".candidate")).to_have_count(2)
    assert project.json("review")["total"] == 2
    page.locator("#toast").get_by_role("button", name="Undo").click()
    expect(page.locator(".candidate")).to_have_count(3)
    assert project.json("review")["candidates"] == before and not project.exists("api/CLAUDE.md")


def test_a_withdrawn_entry_keeps_its_origin_and_evidence(project, visit):
    mined = "- Never retry a payment ({})\n<!-- kg id=api-111111 origin=history -->\n"
    fix = project.commit("Fix double charges", {"api/pay.py": "", "CLAUDE.md": "- Use tabs\n"})
    project.write("api/CLAUDE.md", mined.format(fix))
    note = project.json("note", "add", "Charging", "--evidence", fix, stdin="Once.")["id"]
    prose = project.json("why", "CLAUDE.md")["entries"][0]["id"]
    project.run("withdraw", "api-111111", note, prose, "--reason", "Outdated")
    project.write(".knowledge/withdrawn/api-222222.aaaaaa.yaml", "reason: Of an older release\n")
    wanted = {
        "api-111111": "Fix double charges.*mined from git history",
        note: "Fix double charges",
        prose: "It was written by hand",
        "api-222222": "origin and evidence are unknown",
    }
    for entry, words in wanted.items():
        expect(visit(f"entry?id={entry}").locator("main")).to_contain_text(re.compile(words))
    assert "of unknown origin" in project.run("why", "api-222222").stdout


def test_an_empty_filter_does_not_claim_that_nothing_is_known(project, visit):
    shop(project)
    page = visit("search?q=tokens")
    page.get_by_role("link", name="Skills").click()
    expect(page.locator(".empty")).to_contain_text("No skills match")


def test_a_skill_opens_and_its_steps_are_no_rules(project, visit, home):
    project.commit("Start", {".claude/skills/ship/SKILL.md": SKILL, "CLAUDE.md": "- Use tabs\n"})
    (home / ".claude/skills/moor").mkdir(parents=True)
    (home / ".claude/skills/moor/SKILL.md").write_text(
        SKILL.replace("Publish the zep", "Moor a jave")
    )
    for words in ("publish zeppelin", "javepelin", "hangar checklist"):
        page = visit(f"search?q={words}&kind=skill")
        expect(page.locator(".lead")).to_contain_text(words)
        page.locator("a.row").first.click()
        expect(page.locator(".markdown li").first).to_have_text("Never skip the hangar checklist")
    expect(visit("entries").locator(".row")).to_contain_text(["Use tabs"])
    expect(page.locator(".row")).to_have_count(1)
    assert project.json("status")["rules"] == 1 and project.json("events")["events"] == []


def test_rules_that_differ_in_one_choice_are_conflicts_with_their_files(project, visit):
    pairs = (
        ("Use tabs for indentation in scripts", "Use spaces for indentation in scripts"),
        ("Run the formatter before committing", "Run the formatter after committing"),
        ("Keep the main bundle under 50 kB", "Keep the main bundle under 80 kB"),
    )
    for at, path in enumerate(("CLAUDE.md", "web/CLAUDE.md")):
        project.write(path, "".join(f"- {pair[at]}\n" for pair in pairs))
    page = visit("graph?ask=conflicts")
    expect(page.locator(".row")).to_have_count(3)
    for line, (first, second) in enumerate(pairs, 1):
        words = f"{second}web/CLAUDE.md:{line}{first}CLAUDE.md:{line}"
        expect(page.locator(".row", has_text=first)).to_contain_text(words)
    assert "in web/CLAUDE.md:1 and CLAUDE.md:1" in project.run("graph", "conflicts").stdout
    expect(visit("graph?ask=duplicates").locator(".empty")).to_contain_text("None found")


def test_one_duplicate_is_found_among_a_thousand_rules_that_start_alike(
    project, visit, monkeypatch
):
    compared, between = [], similar.between
    monkeypatch.setattr(similar, "between", lambda *pair: compared.append(1) or between(*pair))
    lines = [f"- Always use helper `make{n}` for the shared table{n}\n" for n in range(1000)]
    project.write("CLAUDE.md", "".join([*lines, "- Use helper `make7` for shared table7\n"]))
    assert project.json("graph", "duplicates")["total"] == 1 and len(compared) < 10_000
    expect(visit("graph?ask=duplicates").locator(".row")).to_contain_text(["make7"])


def test_a_modules_counts_match_their_lists_and_rules_come_first(project, visit):
    project.commit("Start", {"api/CLAUDE.md": "- Version routes\n- Log errors\n", "api/a.py": ""})
    for word in ("ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "owl"):
        propose(project, f"Feed {word}")
    page = visit("map?module=api")
    expect(page.locator(".side h2")).to_have_text(["api", "Rules that apply (2)", "Candidates (9)"])
    expect(card(page, "Rules that apply").locator(".row")).to_have_count(2)
    page.get_by_role("link", name="All 9").click()
    expect(card(page, "Candidates").locator(".row")).to_have_count(9)


def test_figures_are_those_of_the_command(project, visit):
    shop(project)
    remember(project, "Prefer early returns", "--local")
    status = project.json("status")
    assert (status["nodes"], status["rules"]) == (1, 2)
    page = visit()
    expect(page.locator(".stats")).to_contain_text("2 rulesin 1 node")
    assert "%" not in page.locator(".stats").inner_text() + project.run("status").stdout
    shares = [0.985, 0.125, 0.375, 0.005, 0.575]
    script = "shares => import('/words.js').then((words) => shares.map(words.percent))"
    assert page.evaluate(script, shares) == [f"{share:.0%}" for share in shares]
    page.get_by_role("link", name="Known").click()
    expect(page.locator(".row")).to_have_count(2)


def test_sessions_go_from_an_open_page_when_they_are_forgotten_or_switched_off(project, visit):
    shop(project)
    first, _ = (converse(project, text) for text in ("Rotate the keys", "Rename the routes"))
    page = visit("sessions")
    rows = card(page, "Past sessions").locator(".row")
    expect(rows).to_have_count(2)
    project.run("sessions", "forget", first)
    expect(rows).to_have_count(1)
    project.run("sessions", "off")
    expect(rows).to_have_count(0)


def test_all_blind_spots_can_be_reached(project, visit):
    for _ in range(3):
        for group in range(3):
            project.change(*(f"m{group}{number}/a.py" for number in range(4)))
    page = visit()
    page.get_by_role("link", name="All 12").click()
    names = card(page, "Blind spots").locator(".path")
    expect(names).to_have_count(12)
    first = [each["module"] for each in project.json("status")["blind_spots"]]
    assert names.all_inner_texts()[: len(first)] == first


@pytest.mark.parametrize(("width", "height"), [(900, 800), (390, 844)])
def test_a_chosen_modules_panel_comes_into_view(project, visit, width, height):
    shop(project)
    page = visit()
    page.set_viewport_size({"width": width, "height": height})
    page.locator('.tile[data-path="auth"]').click()
    expect(card(page, "Rules that apply").locator(".row")).to_be_in_viewport()
    expect(page.locator(".side .title")).to_be_in_viewport()


def test_markdown_is_rendered_with_raw_html_and_script_links_inert(project, visit):
    note = project.json("note", "add", "Releasing", stdin=NOTE)["id"]
    for view in (f"entry?id={note}", f"session?id={converse(project, NOTE)}"):
        page = visit(view)
        expect(page.get_by_role("heading", level=1)).to_contain_text(
            "Releasing" if note in view else "Steps"
        )
        shown = page.locator(".markdown").first
        expect(shown.get_by_role("heading")).to_have_text("Steps")
        expect(shown.locator("pre")).to_have_text("make release")
        expect(shown.get_by_role("cell")).to_have_text(["Tag", "You"])
        expect(shown.locator("a")).to_have_attribute("href", "https://example.invalid/guide")
        expect(shown).to_contain_text("<b>raw</b>")


def test_search_opens_commits_docs_and_comments_and_a_line_is_asked_why(project, visit):
    code = "# The mast sways in gusts, so the zeppelin is moored twice.\nmoor(times=2)\n"
    docs = "# Hangar\n\nThe **helium** is topped up every morning by the ground crew.\n"
    project.commit("Fix drifting airships\n\nOne rope snapped.", {"a.py": code, "docs/a.md": docs})
    project.run("refresh")
    page = visit("search?q=drifting+airships&kind=commit")
    page.locator("a.row").click()
    expect(page.locator("main li")).to_have_text(["a.py", "docs/a.md"])
    visit("search?q=helium&kind=doc").locator("a.row").click()
    expect(page.locator(".markdown strong")).to_have_text("helium")
    visit("search?q=mast+gusts&kind=comment").locator("a.row").click()
    page.get_by_role("link", name="2", exact=True).click()
    (commit,) = project.json("why", "a.py:2")["commits"]
    expect(page.locator(".row")).to_contain_text(commit["explanation"])
    expect(visit("search?q=a.py:2").locator("pre")).to_have_text("moor(times=2)")
    expect(visit("why?name=a.py:99").locator(".empty")).to_contain_text("2 lines")
