import re

from playwright.sync_api import expect

from benchmarks import histories
from tests.dashboard.support import RULE, converse, propose, read_as_agent, shop

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'
VIEWS = ("Recap", "Map", "Entries", "Review", "Graph", "Sessions", "Injected", "Backtest")


def tile(page, module):
    return page.locator(f'.tile[data-path="{module}"]')


def boxes(page):
    """Measured in one step, as the map is drawn anew at any moment."""
    script = """() => [...document.querySelectorAll(".tile")].map((tile) => ({
        ...tile.getBoundingClientRect().toJSON(), path: tile.dataset.path, text: tile.innerText,
    }))"""
    page.evaluate("new Promise(requestAnimationFrame)")
    return page.evaluate(script)


def box(page, module):
    return next(each for each in boxes(page) if each["path"] == module)


def go(page, view):
    page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()
    title = "What it did" if view == "Recap" else view
    expect(page.get_by_role("heading", level=1)).to_have_text(re.compile(title, re.IGNORECASE))


def test_the_map_leads_from_a_module_to_a_rule_and_its_evidence(project, visit):
    shop(project)
    propose(project, "Version every route")
    page = visit()
    expect(page.locator(".stats")).to_contain_text(re.compile("1 rule.*Blind spots1.*To review1"))
    expect(tile(page, "api")).to_have_attribute("data-state", "blind")
    expect(page.locator(".link")).to_have_count(1)
    busy, idle = (each["width"] * each["height"] for each in (box(page, "api"), box(page, "docs")))
    assert 3.5 < busy / idle < 4.5
    tile(page, "auth").click()
    expect(page.get_by_label("Details")).to_contain_text("4 times, 100% of its changes")
    page.get_by_role("link", name="Never compare tokens").click()
    expect(page.locator("main")).to_contain_text("Fix a timing leak")
    page.go_back()
    expect(page.locator(".tile.chosen")).to_have_attribute("data-path", "auth")


def test_the_map_zooms_pans_and_is_walked_by_keyboard(project, visit):
    shop(project)
    page = visit()
    tile(page, "api").hover()
    whole = box(page, "api")
    page.mouse.wheel(0, -300)
    expect(tile(page, "api")).not_to_have_css("height", f"{whole['height']:g}px")
    zoomed = box(page, "api")
    assert zoomed["width"] > whole["width"]
    page.mouse.down()
    page.mouse.move(whole["x"] + whole["width"] / 2 + 50, whole["y"] + whole["height"] / 2, steps=3)
    page.mouse.up()
    assert round(box(page, "api")["x"] - zoomed["x"]) == 50
    expect(page.locator(".tile.chosen")).to_have_count(0)
    page.keyboard.press("0")
    assert box(page, "api") == whole
    page.keyboard.press("ArrowRight")
    expect(page.locator(".side .title")).to_have_text("auth")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".side .title")).to_have_text("api")
    page.keyboard.press("Escape")
    expect(page.get_by_role("heading", name="Blind spots")).to_be_visible()


def test_a_thousand_modules_in_one_folder_stay_readable(project, visit):
    project.commit("Start", {f"lib/m{number:04}/a.py": "" for number in range(1000)})
    page = visit()
    expect(page.locator(".tile").first).to_be_visible()
    drawn = boxes(page)
    named = sum(each["width"] * each["height"] for each in drawn if each["text"])
    assert named > 0.8 * sum(each["width"] * each["height"] for each in drawn)
    page.get_by_label("Find a module").fill("m0777")
    page.keyboard.press("Enter")
    expect(page.locator(".tile.chosen")).to_contain_text("m0777")


def test_search_explains_its_hits(project, visit):
    shop(project)
    page = visit()
    page.keyboard.press("/")
    page.keyboard.type("comparing tokens")
    expect(page.locator("mark")).to_contain_text(["compare", "tokens"])
    expect(page.locator(".explanation").first).to_contain_text(
        re.compile(r"Score [\d.]+ = \(its text")
    )
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(RULE.replace("`", ""))


def test_a_hit_found_through_commits_says_so(project, visit):
    for number in range(3):
        project.commit(f"Inflate zeppelin {number}", {"hangar/gas.py": f"x = {number}\n"})
    project.run("remember", "Check the valves", "--in", "hangar")
    page = visit("search?q=zeppelin")
    expect(page.locator(".explanation").first).to_contain_text(
        "similar commits changed this module"
    )


def test_the_queue_is_reviewed_by_keyboard(project, visit):
    shop(project)
    propose(project, "Version every route")
    propose(project, "Log each request body")
    first, second = project.json("review")["candidates"]
    page = visit("review")
    expect(page.locator(".candidate")).to_have_count(2)
    page.keyboard.type("ja")
    expect(page.locator(".candidate")).to_have_count(1)
    assert first["text"] in project.read("api/CLAUDE.md")
    page.keyboard.type("w ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Give a reason")
    page.keyboard.type("Not a habit")
    project.write("auth/CLAUDE.md", "- Never log a token\n")
    propose(project, "Paginate lists")
    expect(page.locator(".candidate")).to_have_count(2)
    page.keyboard.press("Enter")
    expect(page.locator(".candidate")).to_have_text([re.compile("Paginate lists")])
    assert project.json("why", second["id"])["entries"][0]["meta"]["reason"] == "Not a habit"


def test_the_map_follows_the_files_and_keeps_its_zoom(project, visit):
    shop(project)
    page = visit("map?module=api")
    page.get_by_label("Zoom in").click()
    zoomed = box(page, "api")["width"]
    project.write("api/CLAUDE.md", "- Never return a stack trace\n")
    expect(tile(page, "api")).to_have_attribute("data-state", "covered")
    expect(page.get_by_label("Details")).to_contain_text("Never return a stack trace")
    assert box(page, "api")["width"] == zoomed


def test_an_open_page_carries_on_with_the_next_run(project, served, visit):
    shop(project)
    propose(project, "Version every route")
    page = visit("review")
    served.stop()
    expect(page.locator("#live")).to_have_text("Offline")
    with page.expect_event("load"):
        served.start()
    page.get_by_role("button", name="Admit").click()
    expect(page.locator("#toast")).to_contain_text("Admitted at api/CLAUDE.md")


def test_sessions_handoffs_and_injections_are_shown(project, visit):
    shop(project)
    converse(project, "Rotate the signing keys")
    project.run("handoff", "save", "--note", "Next: the two callers")
    read_as_agent(project, "auth/views.py")
    page = visit("sessions")
    page.get_by_role("link", name="Rotate the signing keys").last.click()
    expect(page.locator("main")).to_contain_text("Next: the two callers")
    page.get_by_role("link", name="Its session").click()
    expect(page.locator(".written")).to_have_text(["Rotate the signing keys", "It is done."])
    go(page, "Injected")
    expect(page.locator(".stats")).to_contain_text(
        f"{project.json('status')['injected']['tokens']} tokens"
    )
    expect(page.locator("blockquote")).to_contain_text(RULE)


def test_the_graph_is_questioned(project, visit):
    shop(project)
    page = visit("graph")
    page.get_by_label("A module, file").fill("api")
    page.keyboard.press("Enter")
    expect(page.locator(".explanation").first).to_contain_text("co change")
    page.get_by_label("A second one").fill("auht")
    page.keyboard.press("Enter")
    expect(page.locator(".empty")).to_contain_text("auth")


def test_groups_and_conflicts_name_their_members(project, visit):
    rule = shop(project)
    other = project.json("remember", "Compare with the plain operator", "--in", "api")["id"]
    project.run("link", rule, other, "--type", "contradicts")
    page = visit("graph")
    page.get_by_role("link", name="Communities").click()
    expect(page.locator(".row", has_text="2 items").filter(has_text="routes.py")).to_be_visible()
    page.get_by_role("link", name="Conflicts").click()
    expect(page.locator(".row")).to_have_text(
        [re.compile("(?=.*Never compare)(?=.*plain operator)")]
    )


def test_the_backtest_is_a_chart_of_the_commands_figures(project, visit):
    pairs = [[f"m{number}/a.py", f"m{number}/b.py"] for number in range(6)]
    commits = [
        {"t": 1_700_000_000 + n * 9000, "a": "dev", "files": [["M", path] for path in pairs[n % 6]]}
        for n in range(120)
    ]
    histories.build(project.root, [path for pair in pairs for path in pair], commits)
    periods = project.json("backtest")["files"]["periods"]
    shares = ", ".join(f"{each['hit_at_3']:.0%}" for each in periods)
    page = visit("backtest")
    expect(page.get_by_role("img", name=f"Prediction: {shares}.")).to_be_visible()
    expect(page.locator(".chart circle")).to_have_count(2 * len(periods))


def test_an_empty_project_says_what_to_do(visit):
    page = visit()
    advice = (
        "Try this first",
        "No modules yet",
        "kg init",
        "kg update",
        "kg link",
        "kg handoff save",
        "kg doctor",
        "Nothing to replay",
    )
    for key, words in enumerate(advice, 1):
        page.keyboard.press(str(key))
        expect(page.locator("main")).to_contain_text(words)


def test_markup_in_notes_commits_and_transcripts_stays_text(project, visit):
    commit = project.commit(f"Fix {MARKUP}", {"api/routes.py": ""})
    rule = project.json("remember", f"Never write `{MARKUP}`", "--in", "api", "--evidence", commit)[
        "id"
    ]
    note = project.json("note", "add", f"Title {MARKUP}", stdin=f"Body {MARKUP}")["id"]
    session = converse(project, f"Explain {MARKUP}")
    views = {
        f"entry?id={rule}": "Fix",
        f"entry?id={note}": "Body",
        "entries": "Title",
        "search?q=bold": "Never write",
        f"session?id={session}": "Explain",
    }
    for view, word in views.items():
        page = visit(view)
        expect(page.locator("main")).to_contain_text(f"{word} {MARKUP}")
        expect(page.locator("main img, main b")).to_have_count(0)


def test_the_theme_follows_the_system_until_it_is_chosen(visit):
    page = visit()
    expect(page.locator("html")).to_have_css("color-scheme", "light")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_no_view_overflows_a_narrow_window(project, visit):
    shop(project)
    propose(project, f"Call `{'very_long_name_' * 8}` first")
    converse(project, f"Look at {'a/long/path/' * 12}")
    page = visit()
    page.set_viewport_size({"width": 360, "height": 700})
    for view in VIEWS:
        go(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
