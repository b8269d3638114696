import pytest

NODE = "src/auth/CLAUDE.md"
KEY = "AKIA" + "Q7" * 8


def findings(repo, *options, status=1):
    return [
        (each["path"], each["line"], each["kind"])
        for each in repo.json("lint", *options, status=status)["findings"]
    ]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("See [the guide](docs/guide.md#top).", "dead-link"),
        ("- Token lifetime → `src/web/CLAUDE.md`", "dead-link"),
        ("Read @guide.md first.", "dead-import"),
        ("@src/api/app.py", "dead-import"),
        ("- TODO", "todo"),
        ("Deploys: TBD", "todo"),
        ("Use the helper (TODO: which?)", "todo"),
        (f"    export KEY={KEY}", "secret"),
        ("<<<<<<< HEAD", "broken"),
        ("- Never log\n<!-- kg id=auth-1 -->", "uncited"),
    ],
)
def test_each_fault_is_reported_on_its_line(repo, line, kind):
    repo.write(NODE, f"# auth\n\n{line}\n")
    assert findings(repo) == [(NODE, 3, kind)]
    printed = repo.run("lint", status=1).output
    assert printed.startswith(f"{NODE}:3: {kind}: ")
    assert KEY not in printed
    repo.run("lint", "--skip", kind)
    repo.run("lint", "src/api")


def test_what_people_write_on_purpose_is_left_alone(repo):
    repo.write(".gitignore", "build/\n*.local.md\n")
    repo.write("src/auth/my guide.md", "Text\n")
    lines = [
        "- Leave no TODO comments, and keep TODO.md short; search for `TODO:`",
        "- Ask @someone about @scope/package and @pytest.fixture, or dev@example.md",
        "- `@missing.md`, @../api/app.py, @mine.local.md and @~/.claude/mine.md",
        "- [a](tokens.py#L3), [b](/src/api), [c](https://example.com/x.md), [d](#top)",
        "- [e](my%20guide.md), [f](build/index.html), [g](../../../sibling/README.md)",
        "- Name it `tests/test_thing.py`, as in `api/app.py` or `foo/AGENTS.md`",
        "- Set `API_KEY=your-key`",
        "```\n[h](nothing.md) @nothing.md TODO: later\n```",
        "<!-- kg lint=off -->\n[Made later](generated.md)",
    ]
    repo.write(NODE, "\n".join(lines))
    assert repo.run("lint").output == "No findings in 1 file.\n"


def test_a_path_that_git_saw_go_is_dead_and_its_new_name_is_given(repo):
    repo.write("AGENTS.md", "- See `src/api/app.py`\n- We removed `src/api/app.py`\n")
    repo.commit("Plan", {"plans/a.txt": "A", "skills/plan/SKILL.md": "Write to `plans/`\n"})
    repo.git("rm", "-rq", "plans")
    repo.git("mv", "src/api/app.py", "src/api/main.py")
    repo.commit("Rename")
    (found,) = repo.json("lint", status=1)["findings"]
    assert (found["line"], found["message"]) == (1, "`src/api/app.py` is now src/api/main.py")


def test_a_stale_rule_is_reported_once(repo):
    rule = repo.json("remember", "Never edit `src/auth/tokens.py`", "--in", "src/auth")
    repo.run("lint")
    repo.commit("Drop", {"src/auth/tokens.py": None})
    assert findings(repo) == [(NODE, rule["line"], "stale")]


def test_imports_are_weighed_with_all_that_they_pull_in(repo):
    repo.write("CLAUDE.md", "@AGENTS.md\n@docs/a.md\n")
    repo.write("AGENTS.md", "word " * 6000)
    repo.write("docs/a.md", "@b.md\n")
    repo.write("docs/b.md", "@a.md\n" + "word " * 6000)
    assert findings(repo, status=0) == [("CLAUDE.md", 2, "heavy-import")]


def test_length_counts_only_what_the_model_sees(repo):
    repo.write(NODE, "- A rule\n<!-- aside -->\n\n" * 200)
    repo.run("lint")
    repo.write(NODE, "- A rule\n" * 201)
    assert findings(repo, status=0) == [(NODE, 1, "too-long")]
    repo.write(NODE, "".join(f"- Rule {n} (stated)\n<!-- kg id=a-{n} -->\n" for n in range(19)))
    assert findings(repo, status=0) == [(NODE, 37, "too-long")]


def test_notes_are_checked_too(repo):
    repo.write(".knowledge/notes/a.md", "---\ntitle: A\ntags: [x\n---\nText\n")
    repo.write(".knowledge/notes/b.md", f"# B\nTODO: notes may plan\n[gone](c.md)\n{KEY}\n")
    assert [(path[-4:], kind) for path, _, kind in findings(repo)] == [
        ("a.md", "broken"),
        ("b.md", "dead-link"),
        ("b.md", "secret"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_lines_are_right_however_a_node_was_saved(repo, encoding):
    repo.write("src/auth/claude.md", "# Café\r\n\r\nText\r\n[a](b.md)\r\n".encode(encoding))
    assert findings(repo) == [("src/auth/claude.md", 4, "dead-link")]


def test_a_missing_path_is_refused(repo):
    assert "no file or folder nothing" in repo.run("lint", "nothing", status=1).output


@pytest.mark.parametrize("is_node_committed", [True, False])
def test_a_function_or_file_that_is_gone_is_found(repo, is_node_committed):
    code = "def check_token():\n    return datetime.utc_now()\n\ndef kept_one():\n    pass\n"
    lines = [
        "- Call `auth.check_token()` first",
        "- See `legacy.py`",
        "- Never call `utc_now`, `their_helper()` or `example.py`; prefer `kept_one`",
        "- `check_token` was removed",
    ]
    node = {NODE: "\n".join(lines)}
    old = {"src/auth/check.py": code, "src/auth/legacy.py": "a = 1\n"}
    repo.commit("Add", old | (node if is_node_committed else {}))
    repo.run("lint")
    new = {"src/auth/check.py": "def kept_one():\n    pass\n", "src/auth/legacy.py": None}
    repo.commit("Drop", new | {"CHANGES.md": "Dropped check_token\n"})
    repo.write(NODE, node[NODE])
    assert [each["message"] for each in repo.json("lint", status=1)["findings"]] == [
        "`check_token` is gone: src/auth/check.py used to define it",
        "`legacy.py` is gone",
    ]
