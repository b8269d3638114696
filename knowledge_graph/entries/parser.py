"""The rules in a node: ours by their comments, and the user's own statement by statement."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import cast, get_args

from knowledge_graph.documents import blocks
from knowledge_graph.documents.blocks import Block
from knowledge_graph.entries import markup, prose
from knowledge_graph.entries.model import ID_FORM, Entry, Origin, Section, new_id

# Up to this length a block stays whole: "Don't use `ws`" needs the sentence before it.
_WHOLE_BLOCK = 240
_SECTIONS = {title.lower(): section for section, title in markup.TITLES.items()}
_BOILERPLATE = re.compile(r"This file provides guidance to [^\n]*?repository\.", re.I)
_POINTER_WORDS = 30


@dataclass(frozen=True)
class Found:
    rule: Entry
    source: str  # its words as they stand in the file
    citation: str = ""
    spans: tuple[slice, ...] = ()  # the lines of a rule of ours, counted from 0


def parse(text: str, path: str, module: str) -> list[Found]:
    """Every rule in `text`, which has `\\n` endings, in order."""
    return rules_in(blocks.split(text), path, module)


def rules_in(found: list[Block], path: str, module: str) -> list[Found]:
    rules: list[Found] = []
    heading = ""
    leads: dict[int, str] = {}  # by depth, the line that introduces the list below it
    comments = _comments_by_bullet(found)
    is_interleaved = _is_interleaved(found)
    for at, (block, following) in enumerate(zip(found, [*found[1:], None], strict=False)):
        if block.kind == "heading":
            heading, leads = block.text, {}
        elif is_hidden_rule(block):
            rules.append(_hidden_rule(block, heading, path, module))
        elif comment := comments.get(at):
            above = _heading_before_merge(block, comment, heading) if is_interleaved else heading
            ours = _our_rule(block, comment, above, path, module)
            apart = (slice(block.start, block.end), slice(comment.start, comment.end))
            rules.append(ours if comment is following else replace(ours, spans=apart))
        elif block.kind in ("bullet", "paragraph", "row"):
            lead = leads.get(block.depth - 1) or (heading if block.depth == 1 else "")
            lead = lead if block.kind == "bullet" else ""
            opens_list = following and following.kind == "bullet" and following.depth > block.depth
            introduces = opens_list and block.text.rstrip("*_ ").endswith((":", "："))
            leads[block.depth] = block.text if introduces else ""
            if not (introduces and prose.opens_prohibitions(block.text)):
                rules.extend(_prose_rules(block, lead, path, module))
    return rules


def pointer_in(found: list[Block], name: str) -> bool:
    """Whether a file says nothing but "see `name`"."""
    said = [block for block in found if block.kind not in ("heading", "html")]
    lines = [text for block in said if (text := _BOILERPLATE.sub("", block.text).strip())]
    words = " ".join(lines).split()
    beside = re.compile(rf"(?<![\w/.-])(?:\./)?{re.escape(name)}", re.I)
    return (
        0 < len(words) <= _POINTER_WORDS
        and all(beside.search(line) for text in lines for line in text.split("\n"))
        and not any(block.kind == "bullet" for block in said)
    )


def summary_of(found: list[Block]) -> str:
    """What a node says it is about: its title, unless that is only a file name."""
    title = next(
        (block.text for block in found if block.kind == "heading" and block.depth == 1), ""
    )
    rest = re.sub(r"\(?\b(?:CLAUDE|AGENTS|SKILL)(?:\.md)?\b\)?", "", title).strip(" -—–:|`/")
    return rest[1:-1] if re.fullmatch(r"\([^()]*\)", rest) else rest


def is_rule_comment(block: Block) -> bool:
    fields = markup.comment_fields(block.text) if block.kind == "html" else {}
    return bool(ID_FORM.fullmatch(fields.get("id", "")))


def is_hidden_rule(block: Block) -> bool:
    return is_rule_comment(block) and bool(markup.hidden_bullet(block.text))


def marked_section(block: Block) -> str:
    """The section that a marker of ours opens; empty for any other block."""
    return markup.comment_fields(block.text).get("section", "") if block.kind == "html" else ""


def _is_interleaved(found: list[Block]) -> bool:
    """Whether git put one branch's sections after another's, as it does with close additions."""
    marked = [section for section in map(marked_section, found) if section in markup.TITLES]
    return len(marked) > len(set(marked))


def _heading_before_merge(bullet: Block, comment: Block, heading: str) -> str:
    """The second branch's first rules may have come to lie under the other's last heading."""
    worded = prose.section_of(markup.split_citation(" ".join(bullet.text.split()))[0])
    noted = markup.comment_fields(comment.text).get(markup.UNDER)
    for section, title in markup.TITLES.items():
        if section == noted or (not noted and section == worded != "convention"):
            return title
    return heading


def _comments_by_bullet(found: list[Block]) -> dict[int, Block]:
    comments = {}
    bullets: list[int] = []
    for at, block in enumerate(found):
        if block.kind == "bullet":
            bullets.append(at)
            continue
        if bullets and is_rule_comment(block) and not is_hidden_rule(block):
            comments[bullets[markup.commented([found[n].text for n in bullets])]] = block
        bullets = []
    return comments


def _hidden_rule(comment: Block, heading: str, path: str, module: str) -> Found:
    bullet = replace(comment, text=markup.hidden_bullet(comment.text).partition(" ")[2])
    found = _our_rule(bullet, comment, heading, path, module)
    meta = {key: value for key, value in found.rule.meta.items() if key != markup.HIDDEN}
    return replace(found, rule=replace(found.rule, meta=meta), source=comment.text.strip())


def _our_rule(bullet: Block, comment: Block, heading: str, path: str, module: str) -> Found:
    text, citation = markup.split_citation(" ".join(bullet.text.split()))
    meta = markup.comment_fields(comment.text)
    origin = meta.pop("origin", "")
    meta.pop(markup.UNDER, None)
    rule = Entry(
        meta.pop("id"),
        text,
        module,
        section=_SECTIONS.get(heading.lower()) or prose.section_of(text),
        origin=cast(Origin, origin) if origin in get_args(Origin)[1:] else "stated",
        evidence=markup.commits_in(citation),
        path=path,
        line=bullet.start + 1,
        meta=meta,
    )
    return Found(rule, text, citation, (slice(bullet.start, comment.end),))


def _prose_rules(block: Block, lead: str, path: str, module: str) -> Iterator[Found]:
    line = block.start + 1
    for statement in _statements(block.text):
        source, citation = markup.split_citation(" ".join(statement.split()))
        text, section = _in_context(source, lead)
        if any(map(str.isalpha, source)) and not _BOILERPLATE.fullmatch(source):
            rule = Entry(
                new_id(module, text),
                text,
                module,
                section=section,
                origin="prose",
                evidence=markup.commits_in(citation),
                path=path,
                line=line,
            )
            yield Found(rule, source, citation)
        line += statement.count("\n")


def _statements(text: str) -> list[str]:
    """A long block is cut where it starts or stops forbidding, so that prohibitions stay short."""
    if len(text) <= _WHOLE_BLOCK:
        return [text]
    return ["".join(run) for _, run in groupby(prose.sentences(text), prose.forbids)]


def _in_context(text: str, lead: str) -> tuple[str, Section]:
    """A statement as it reads away from the heading or line that leads its list."""
    section = prose.section_of(text)
    lead = " ".join(lead.replace("*", "").split()).strip(" _:：")
    if section == "prohibition" or not lead:
        return text, section
    if lead.lower() in _SECTIONS:
        return text, _SECTIONS[lead.lower()]
    if prose.opens_prohibitions(lead):
        return f"{lead}: {text}", "prohibition"
    return text, section
