"""Markdown as a tree of elements. The page builds them one by one, and never parses HTML."""

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

# Text, or a tag with its attributes and children.
Element = str | tuple[str, dict[str, str], list["Element"]]

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_FOLLOWED = ("http://", "https://", "mailto:")
_BELOW_TITLES = {f"h{level}": f"h{min(level + 2, 6)}" for level in range(1, 7)}
_MAX_DEPTH = 40


def tree(text: str) -> list[Element]:
    try:
        return _children(SyntaxTreeNode(_PARSER.parse(text)), 0)
    except RecursionError:  # Emphasis nests without limit.
        return [("pre", {}, [text])]


def _children(node: SyntaxTreeNode, depth: int) -> list[Element]:
    if depth > _MAX_DEPTH:
        raise RecursionError
    return [element for child in node.children for element in _elements(child, depth + 1)]


def _elements(node: SyntaxTreeNode, depth: int) -> list[Element]:
    if node.type == "text":
        return [node.content]
    if node.type in ("softbreak", "hardbreak"):
        return ["\n" if node.type == "softbreak" else ("br", {}, [])]
    if node.type in ("fence", "code_block", "code_inline"):
        return [("code" if node.type == "code_inline" else "pre", {}, [node.content])]
    inner = _children(node, depth)
    if node.type in ("link", "image"):  # An image is linked to, as the page loads nothing.
        address = str(node.attrs.get("href") or node.attrs.get("src") or "")
        attributes = {"href": address, "target": "_blank", "rel": "noreferrer"}
        return [("a", attributes, inner)] if address.lower().startswith(_FOLLOWED) else inner
    if node.type == "inline" or node.hidden:
        return inner
    start = {"start": str(node.attrs["start"])} if "start" in node.attrs else {}
    return [(_BELOW_TITLES.get(node.tag, node.tag), start, inner)]
