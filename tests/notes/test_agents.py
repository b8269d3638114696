from tests.server.support import call


def test_an_agents_note_waits_for_review_and_is_then_found_read_and_explained(project):
    commit = project.commit("Move to Postgres", {"db/pool.py": ""})
    given = {"category": "decisions", "module": "db", "evidence": f"{commit} https://example.org/1"}
    call(project, "kg_remember", title="Why Postgres", text="SQLite locked.\n\nTwice.", **given)
    assert "Why Postgres: SQLite locked. Twice." in call(project, "kg_review")
    assert not project.exists(".knowledge")
    (waiting,) = project.json("review")["candidates"]
    project.run("admit", waiting["id"])
    assert waiting["id"] in call(project, "kg_query", question="sqlite locked", path="db")
    assert "Twice." in call(project, "kg_read_node", module_path=waiting["id"])
    why = project.run("why", waiting["id"]).stdout
    assert "Move to Postgres" in why and "https://example.org/1\n" in why
    assert "admitted by dev (not committed)\n" in why


def test_a_preference_that_the_user_asked_for_reaches_the_brief_and_can_be_reworded(project):
    given = {"title": "Preferences", "personal": True, "user_asked": True}
    saved = call(project, "kg_remember", text="Use tabs.", **given).split()[1]
    call(project, "kg_remember", text="Use spaces.", replaces=saved, **given)
    (waiting,) = project.json("review")["candidates"]
    project.run("admit", waiting["id"])
    assert project.json("brief")["text"].endswith(
        "notes (keep this out of the project's files):\n- Preferences: Use spaces."
    )
    assert project.git("status", "--porcelain") == ""


def test_what_is_personal_is_never_saved_as_a_rule_or_over_a_projects_note(project):
    shared = project.json("note", "add", "Style", stdin="Use tabs.")
    given = {"text": "I dislike Bo's tabs", "personal": True, "user_asked": True}
    assert "give it a title" in call(project, "kg_remember", error=True, **given)
    over = {"title": "Style", "replaces": shared["id"]}
    assert "not a personal one" in call(project, "kg_remember", error=True, **given, **over)
