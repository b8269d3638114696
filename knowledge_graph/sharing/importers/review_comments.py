"""What reviewers keep asking for, from the JSON of `gh api repos/O/R/pulls/comments`.

Anyone can write a comment, so what it says is only ever a candidate.
"""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from knowledge_graph.core import limits
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import checks, prose, recurrence
from knowledge_graph.entries.candidates import Candidate, Sighting
from knowledge_graph.entries.model import Entry, new_id
from knowledge_graph.runtime.project import ROOT_MODULE
from knowledge_graph.runtime.search import terms
from knowledge_graph.runtime.session import instructions
from knowledge_graph.runtime.text import masking, quoting
from knowledge_graph.sharing.bundle import Bundle
from knowledge_graph.sharing.portable import Waiting

LEAST_PULLS = 2
MOST_PROPOSED = 30

_LINKS = 5
_READ_CHARS = 1000
_MOST_CHARS = 250
_KEY = re.compile(r'"(?:pull_request_url|pull_request_review_id|diff_hunk)"\s*:')
_SPACE = re.compile(r"\s*")
_LINK = re.compile(r"https://[\w.:/#-]{1,200}", re.ASCII)
_NOT_OWN = re.compile(r"```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)
_LEAD = re.compile(
    r"(?:(?:\W*(?:nit(?:pick)?|minor|style|suggestion|same here|again|also|maybe|perhaps|please"
    r"|i think|let's|(?:can|could|would) (?:you|we))\b)[\s:,*)\]-]*)+",
    re.IGNORECASE,
)
_ASKING = re.compile(
    r"^(?:use|prefer|avoid|add|remove|drop|keep|put|move|sort|wrap|mark|document|include|no)\b"
    r"|\b(?:should|shouldn't|must|never|always|don't|do not|we use|we prefer|needs? an?|missing)\b"
    r"|请|不要|应该|必须|建议",
    re.IGNORECASE,
)
# A doubt, or words that mean nothing away from their line of code.
_OF_THE_MOMENT = re.compile(
    r"^(?:\(|(?:i|why|what|how|not sure|should (?:we|i|this|it))\b)"
    r"|^\w+ (?:this|that|these|those)\b|\blike$|\b(?:above|below|line \d+)\b|://",
    re.IGNORECASE,
)


class _Request(NamedTuple):
    text: str
    pull: str
    link: str
    time: int


def is_one(text: str) -> bool:
    return text.lstrip()[:1] in "[{" and bool(_KEY.search(text[:20_000]))


def read(text: str, name: str) -> Bundle:
    found, requests = Bundle(), []
    comments = list(_comments(text, name))
    limits.check_total(name, len(comments))
    for number, comment in enumerate(comments, 1):
        with found.trying(f"{name}: comment {number}"):
            requests += _requests(comment)
    # The shortest opens a group and words it, as it says least about one piece of code.
    requests.sort(key=lambda request: (len(request.text), request))
    groups = recurrence.groups([request.text for request in requests])
    by_pull = [{requests[at].pull: requests[at] for at in reversed(group)} for group in groups]
    asked = [list(each.values()) for each in by_pull if len(each) >= LEAST_PULLS]
    asked.sort(key=lambda group: (-len(group), -max(request.time for request in group)))
    found.candidates = [Waiting(_candidate(group)) for group in asked[:MOST_PROPOSED]]
    return found


def _comments(text: str, name: str) -> Iterator[object]:
    """`--paginate` prints one array a page, end to end, and `--slurp` an array of those."""
    decoder, at = json.JSONDecoder(), len(text) - len(text.lstrip())
    while at < len(text):
        try:
            page, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise UserError(f"{name}:{error.lineno}:{error.colno}: invalid JSON.") from error
        except (ValueError, RecursionError) as error:
            raise UserError(f"{name}: JSON that is nested too deep, or too long.") from error
        if isinstance(page, dict) and "message" in page:
            answer = quoting.enclosed(str(page["message"]))
            raise UserError(f"{name} holds an error from GitHub: {answer}. Nothing was imported.")
        for item in page if isinstance(page, list) else [page]:
            yield from item if isinstance(item, list) else [item]
        space = _SPACE.match(text, at)
        at = space.end() if space else at


def _requests(comment: object) -> list[_Request]:
    """None from a bot, or from a reply, which is mostly the author's answer."""
    body, user = limits.field(comment, "body", str, ""), limits.field(comment, "user", dict, {})
    is_bot = user.get("type") == "Bot" or str(user.get("login")).endswith(("[bot]", "-bot"))
    if is_bot or limits.field(comment, "in_reply_to_id", int, 0):
        return []
    link = limits.field(comment, "html_url", str)
    if not _LINK.fullmatch(link):
        raise UserError("Its `html_url` is not a plain https link.")
    pull = limits.field(comment, "pull_request_url", str, link.partition("#")[0])
    time = _seconds(limits.field(comment, "created_at", str, ""))
    sentences = instructions.sentences(_NOT_OWN.sub("", body[:_READ_CHARS]))
    return [_Request(text, pull, link, time) for text in map(_asked, sentences) if text]


def _asked(sentence: str) -> str:
    """What a sentence asks for, less its politeness; nothing if it asks for nothing lasting."""
    lead = _LEAD.match(sentence)
    text = sentence[lead.end() :].rstrip("?") if lead else sentence
    is_request = _ASKING.search(text) or (lead and "please" in lead[0].lower())
    if not is_request or text.endswith(("?", "？", ":")) or _OF_THE_MOMENT.search(text):
        return ""
    text = checks.one_line(quoting.inert(text)).rstrip(".!。！")
    is_fit = len(text) <= _MOST_CHARS and masking.MASK not in text
    if not (is_fit and instructions.is_lasting(text) and terms.names_subject(terms.split(text), 1)):
        return ""
    return text[0].upper() + text[1:]


def _seconds(stamp: str) -> int:
    try:
        return max(0, int(datetime.fromisoformat(stamp).timestamp()))
    except (ValueError, OverflowError, OSError):
        return 0


def _candidate(group: list[_Request]) -> Candidate:
    first = min(group, key=lambda request: (len(request.text), request))
    entry = Entry(
        new_id(ROOT_MODULE, first.text),
        first.text,
        ROOT_MODULE,
        status="candidate",
        section=prose.section_of(first.text),
        origin="conversation",
        meta={"review": first.link},
    )
    latest = sorted(group, key=lambda request: -request.time)
    sightings = tuple(Sighting(request.time, commit=request.link) for request in latest)
    links = " ".join(request.link for request in latest[:_LINKS])
    return Candidate(entry, sightings, context={"reviews": links})
