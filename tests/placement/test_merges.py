"""Rules that teammates add on branches, brought together by plain git in a fresh clone."""

import subprocess

import pytest

from tests.hooks.support import bash

CART = "src/cart/CLAUDE.md"
# As 0.1 wrote it, with no blank lines.
RELEASED = (
    "# cart\n<!-- kg section=prohibition -->\n## Prohibitions\n- Never round twice (stated)\n"
    "<!-- kg id=cart-1 by=dev -->\n<!-- kg section=when-changing -->\n"
    "<!-- kg section=convention -->\n"
)
STARTS = {
    "no node": {},
    "prose": {CART: "# Cart\n\nOur own words.\n"},
    "a list of the user's": {CART: "## Prohibitions\n- Globals\n"},
    "a released node": {CART: RELEASED},
    "kept out": {"package.json": '{"name": "shop", "files": ["src"]}'},
    "attributes of the user's": {".gitattributes": "* text=auto"},
}


@pytest.fixture
def repo(project):
    project.change("src/cart/cart.py", "src/tax/tax.py")
    return project


def remember(repo, text, *options, module="src/cart"):
    return repo.json("remember", text, "--in", module, *options)


def branch(repo, name):
    repo.git("checkout", "-q", "-b", name, "main")


def merged(repo, tmp_path, style="merge", how="merge"):
    clone = repo.clone(tmp_path / "clone", "--branch", "one")
    clone.git("-c", f"merge.conflictStyle={style}", how, "origin/two")
    return clone


def ours(repo, module="src/cart"):
    entries = repo.json("why", module)["entries"]
    admitted = (e for e in entries if e["status"] == "admitted" and e["origin"] != "prose")
    return {e["text"]: e["section"] for e in admitted}


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("start", STARTS)
def test_parallel_rules_merge_and_keep_their_sections(repo, tmp_path, start, style):
    repo.commit("Start", STARTS[start])
    wanted = {"Never round twice": "prohibition"} if start == "a released node" else {}
    before = {e["text"] for e in repo.json("why", "src/cart")["entries"]}
    added = {
        "one": {"Never use floats": "prohibition", "When changing VAT, migrate": "when-changing"},
        "two": {"Caching totals": "prohibition", "Prices are in cents": "convention"},
    }
    for name, texts in added.items():
        branch(repo, name)
        for text, section in texts.items():
            remember(repo, text, "--section", section)
        repo.commit(name)
        wanted |= texts
    clone = merged(repo, tmp_path, style)
    assert ours(clone) == wanted
    assert {e["text"] for e in clone.json("why", "src/cart")["entries"]} == {*wanted, *before}
    remember(clone, "Never trust the client")
    assert ours(clone) == wanted | {"Never trust the client": "prohibition"}


@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize("old", ["Never round twice", "Totals are rounded once"])
@pytest.mark.parametrize("start", ["no node", "kept out"])
def test_a_rule_stays_with_its_module_and_a_withdrawn_one_stays_gone(
    repo, tmp_path, start, old, how
):
    repo.commit("Start", STARTS[start])
    first = remember(repo, old)
    repo.commit("First")
    branch(repo, "one")
    repo.run("withdraw", first["id"], "--reason", "It belongs to tax")
    remember(repo, old, module="src/tax")
    repo.commit("Move")
    assert repo.json("status")["nodes"] == 1
    branch(repo, "two")
    remember(repo, "Prices are in cents", "--section", first["section"])
    repo.commit("Add")
    clone = merged(repo, tmp_path, how=how)
    assert ours(clone) == {"Prices are in cents": first["section"]}
    assert ours(clone, "src/tax") == {old: first["section"]}
    assert old not in clone.read(first["path"])


def test_a_rule_withdrawn_from_a_released_node_does_not_come_back(repo, tmp_path):
    repo.commit("Start", {CART: RELEASED})
    branch(repo, "one")
    repo.run("withdraw", "cart-1", "--reason", "No")
    repo.commit("Withdraw")
    branch(repo, "two")
    remember(repo, "Never use floats")
    repo.commit("Add")
    clone = merged(repo, tmp_path)
    assert ours(clone) == {"Never use floats": "prohibition"} and "round" not in clone.read(CART)
    remember(clone, "Never guess")
    assert "cart-1" not in clone.read(CART) and "vacant" not in clone.read(CART)


def test_two_new_nodes_merge_their_attributes(repo, tmp_path):
    for name, module in (("one", "src/cart"), ("two", "src/tax")):
        branch(repo, name)
        remember(repo, "Never use floats", module=module)
        repo.commit(name)
    told = merged(repo, tmp_path).git("check-attr", "merge", CART, "src/tax/CLAUDE.md")
    assert told.count("union") == 2


def test_a_teams_own_choice_of_merging_is_kept(repo):
    repo.commit("Choose", {".gitattributes": "*.md merge=text\n"})
    remember(repo, "Never use floats")
    assert repo.read(".gitattributes") == "*.md merge=text\n"


def test_a_folder_with_odd_characters_merges_too(repo):
    repo.change("app/[id] é/page.ts")
    path = remember(repo, "Never block", module="app/[id] é")["path"]
    assert repo.git("check-attr", "merge", path).endswith("union")


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_conflict_markers_are_never_rules(repo, style):
    repo.commit("Guide", {CART: "- Never be old\n"})
    for name in ("two", "one"):
        branch(repo, name)
        repo.commit(name, {CART: f"- Never be {name}\n"})
    command = ["git", "-c", f"merge.conflictStyle={style}", "merge", "two"]
    assert subprocess.run(command, cwd=repo.root, capture_output=True).returncode
    texts = [entry["text"] for entry in repo.json("why", "src/cart")["entries"]]
    assert texts == ["Never be one", "Never be two"]
    told = bash(repo, "sed -i s/a/b/ src/cart/cart.py")
    assert "Never be two" in told and not any(mark in told for mark in ("<<<", "===", "HEAD"))
    assert "unresolved merge conflict" in repo.run("lint", status=1).output


@pytest.mark.parametrize("node", ["src/tax/CLAUDE.md", "src/tax/AGENTS.md"])
def test_a_node_that_a_sparse_checkout_omits_is_not_replaced(repo, node):
    repo.commit("Guide", {node: "- Never guess a rate\n"})
    repo.git("sparse-checkout", "set", "--no-cone", "/*", f"!/{node}")
    refusal = repo.run("remember", "Never use floats", "--in", "src/tax", status=1).output
    assert f"{node} is committed, but this sparse checkout leaves it out" in refusal
    assert repo.git("status", "--porcelain") == ""
