"""The manual describes the product as it is."""

import re
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from docs import make_reference
from knowledge_graph.cli.contents import SUMMARIES
from knowledge_graph.cli.main import cli
from knowledge_graph.runtime import settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = (child.attrs.get("href") or child.attrs.get("src") for child in inline)
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    parsed = tokens(page)
    titles = (parsed[i + 1].content for i, each in enumerate(parsed) if each.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_the_help_lists_every_command():
    assert sorted(SUMMARIES) == cli.list_commands(click.Context(cli))


def test_the_reference_is_current():
    written = make_reference.PAGE.read_text(encoding="utf-8")
    assert written == make_reference.page(), "run: python -m docs.make_reference"


def test_every_setting_is_documented():
    page = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")
    first_cells = "".join(re.findall(r"^\| (`[a-z_`, ]+`) \|", page, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(settings.DEFAULTS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_every_page_is_linked_to():
    linked = {(p.parent / link.partition("#")[0]).resolve() for p in PAGES for link in links(p)}
    assert {page.resolve() for page in PAGES[1:]} - linked == set()


def spelled_commands(page):
    """The words of each `kg …` in a page's code, inline or in a block."""
    texts = [token.content for token in tokens(page) if token.type == "fence"]
    for token in tokens(page):
        texts += [child.content for child in token.children or () if child.type == "code_inline"]
    found = re.findall(r"(?:^|^\$ |\| )kg ([a-z][^#|\n]*)", "\n".join(texts), re.MULTILINE)
    return [re.sub(r"'[^']*'", "TEXT", line).split() for line in found]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_commands_and_options_that_a_page_names_exist(page):
    context = click.Context(cli)
    for name, *words in spelled_commands(page):
        command = cli.get_command(context, name)
        assert command, name
        if isinstance(command, click.Group) and words:
            # `kg sessions ID` is short for `kg sessions show ID`.
            command = command.get_command(context, words[0]) or command.commands["show"]
        known = {flag for p in command.get_params(context) for flag in p.opts + p.secondary_opts}
        assert {word for word in words if word.startswith("--")} <= known, (name, words)


def test_the_files_that_the_architecture_names_exist():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`([a-z_]+/[a-z_/]*(?:\.py|\.toml)?)`", page)
    folders = (ROOT, ROOT / "knowledge_graph")
    assert paths and [p for p in paths if not any((f / p).exists() for f in folders)] == []
