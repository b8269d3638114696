"""Telling whether the user really typed some words lately, without keeping what they typed.

A prompt is masked, and then only a short checksum of each pair of neighbouring words is stored.
"""

from __future__ import annotations

import os
import time
import zlib

from knowledge_graph.runtime import agentstate, jsonio, localfiles
from knowledge_graph.runtime.text import masking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.project import Project

LATELY_SECONDS = 24 * 3600

_FILE = "typed.jsonl"
_KEPT_BYTES = 100_000
# The middle of a longer prompt is pasted.
_READ_CHARS = 4000
# Fewer words than this occur in some prompt by chance, so they count only as a whole prompt.
_LEAST_WORDS = 3
_SPACE_FOR_PUNCTUATION = {code: " " for code in range(128) if not chr(code).isalnum()}


class Prompt:
    """One that holds a quote. It `is_noticed` if it was worded as a lasting instruction."""

    def __init__(self, session: str, is_noticed: bool) -> None:
        self.session = session
        self.is_noticed = is_noticed


def path(project: Project) -> str:
    return os.path.join(project.data, agentstate.FOLDER, _FILE)


def record(project: Project, session: str, prompt: str, is_noticed: bool) -> None:
    """Fenced and quoted lines are someone else's words, and are left out."""
    unfenced = masking.mask_ends("\n".join(prompt.split("```")[::2]), _READ_CHARS)
    own = "\n".join(line for line in unfenced.split("\n") if not line.startswith("> "))
    salt = os.urandom(4).hex()
    if sums := _checksums(_words(own), salt):
        line = {"t": int(time.time()), "s": session, "n": is_noticed, "salt": salt, "sums": sums}
        project.make_data_folder(agentstate.FOLDER)
        localfiles.append_lines(path(project), [jsonio.dumps(line)])
        localfiles.keep_last(path(project), _KEPT_BYTES)


def find(project: Project, quote: str) -> Prompt | None:
    """The latest prompt that has these words in this order, whatever their case and punctuation."""
    words, now = _words(masking.mask(quote)), time.time()
    for line in reversed(localfiles.read(path(project)).splitlines()):
        kept = localfiles.parse_object(line)
        if not (isinstance(kept.get("t"), int) and 0 <= now - kept["t"] <= LATELY_SECONDS):
            continue
        wanted, sums = _checksums(words, str(kept.get("salt"))), str(kept.get("sums"))
        if wanted and (wanted in sums if len(words) >= _LEAST_WORDS else wanted == sums):
            return Prompt(str(kept.get("s", "")), kept.get("n") is True)
    return None


def _words(text: str) -> list[str]:
    """Beyond ASCII each letter is a word, as Chinese has no spaces."""
    text = text.casefold().replace("'", "").replace("’", "")
    if not text.isascii():
        text = "".join(c if c.isascii() else f" {c} " if c.isalnum() else " " for c in text)
    return text.translate(_SPACE_FOR_PUNCTUATION).split()


def _checksums(words: list[str], salt: str) -> str:
    pairs = (f"{salt} {words[at - 1]} {words[at]}" for at in range(1, len(words)))
    return " ".join(f"{zlib.crc32(pair.encode()) & 0xFFFFFF:06x}" for pair in pairs)
