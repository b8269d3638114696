import random

import pytest

from knowledge_graph.runtime import globs


@pytest.mark.parametrize(
    ("glob", "matched", "passed"),
    [
        ("gen/**", "gen/a/b.py", "src/gen/a.py"),
        ("gen/**", "gen/.hidden", "gen"),
        ("./gen/", "gen/a.py", "generated/a.py"),
        ("*.lock", "web/yarn.lock", "yarn.lock.md"),
        ("/Makefile", "Makefile", "docs/Makefile"),
        ("src/**/*.{ts,tsx}", "src/a.tsx", "src/a.js"),
        ("{api,web/{a,b}}/*.py", "web/b/x.py", "web/x.py"),
        ("v[0-9]/[!_]?.sql", "v2/ab.sql", "v2/_b.sql"),
        ("app/[id]/**", "app/[id]/page.tsx", "app/x/page.tsx"),
        (r"a\*b/\{c\}", "a*b/{c}", "axb/c"),
    ],
)
def test_a_glob_matches_what_it_names_and_no_more(glob, matched, passed):
    assert globs.matches(glob, matched) and not globs.matches(glob, passed)
    assert not globs.flaw(glob)


def test_globs_agree_with_git(project):
    chance = random.Random(1)
    names = ["a", "b", "ab", "a.c", ".a"]
    paths = sorted({"/".join(chance.choices(names, k=chance.randint(1, 4))) for _ in range(80)})
    segments = ["a", "b", "*", "**", "a*", "*.c", "?", "[ab]", "[!a]*", "?[a-c]"]
    for _ in range(60):
        glob = "/".join(chance.choices(segments, k=chance.randint(1, 3)))
        project.write(".gitignore", f"{glob}\nalways\n")
        ignored = project.git("check-ignore", "always", *paths).split()[1:]
        assert [path for path in paths if globs.matches(glob, path)] == ignored, glob


@pytest.mark.parametrize(
    "glob", ["", " ", "/", "gen/[a", "{a,b", "a}", "../x", "~/x", r"gen\api", "!a", "{a,b}" * 50]
)
def test_a_bad_glob_is_named_and_never_raises(glob):
    assert globs.flaw(glob) and not globs.matches(glob, "src/main.py")


@pytest.mark.parametrize(
    ("glob", "base"),
    [("a/b/**", "a/b"), ("*.py", "."), ("x", "."), ("a/{b,c}/d", "a"), (r"a/\[b\]/*", "a/[b]")],
)
def test_the_base_holds_every_match(glob, base):
    assert globs.base(glob) == base
