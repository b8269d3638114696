"""The last check before text is committed or shared: our own masking, then Kingfisher's rules.

Kingfisher only scans here. Its validator, which would send a key to its vendor, is never made.
"""

import functools
import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from knowledge_graph.runtime import userdata
from knowledge_graph.runtime.text import masking, secret_values, tokens

if TYPE_CHECKING:
    from kingfisher_sdk import Finding, Scanner

CACHE_VARIABLE = "KF_RULE_CACHE_DIR"  # Kingfisher's own.
_CACHE_FOLDER = "scanner"
_LONG_WORD = re.compile(r"[\w+/=.~-]{16,}", re.A)


def find_secret(text: str) -> str | None:
    """The kind of a secret in `text`, or None if there is none."""
    if kind := masking.find_secret(text):
        return kind
    for finding in _findings(tokens.uncoloured(text)):
        return re.split("[./]", finding.rule_id)[-1]
    return None


def mask(text: str) -> str:
    text = masking.mask(text)
    data = text.encode("utf-8", "replace")
    spans = []
    for finding in _findings(text):
        offsets = finding.location["start_offset"], finding.location["end_offset"]
        start, end = (len(data[:offset].decode("utf-8", "ignore")) for offset in offsets)
        spans.append((start, end))
    return masking.covered(text, spans)


def _findings(text: str) -> "list[Finding]":
    # Loading the rules is slow, and most texts have no word that could be a key.
    if not any(secret_values.is_key(word.lstrip("/.~")) for word in _LONG_WORD.findall(text)):
        return []
    # With a NUL, text could be taken for UTF-16.
    found = _scanner().scan(text.replace("\0", " ").encode("utf-8", "replace"))
    return [each for each in found if each.visible and _is_secret(each.secret)]


def _is_secret(value: str) -> bool:
    return masking.MASK not in value and secret_values.is_literal(value)


@functools.cache
def _scanner() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    cache = os.environ.get(CACHE_VARIABLE)
    with suppress(OSError):  # A host's sandbox may forbid writing there.
        cache = cache or userdata.make_folder(_CACHE_FOLDER)
    return Scanner(Rules(cache=bool(cache), cache_dir=cache))
