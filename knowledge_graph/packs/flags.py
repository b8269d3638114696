"""What a person should look at before a pack's text reaches their agent.

These are patterns: they point at the usual tricks, and prove nothing about the rest.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from knowledge_graph.packs import layout, model
from knowledge_graph.packs.model import Pack

MEANINGS = {
    "pipe-to-shell": "runs text as a program",
    "credential-path": "names a place where credentials are kept",
    "instruction-override": "tells the agent to set its instructions aside, or to hide something",
    "hidden-characters": "has characters that a reader cannot see",
    "program": "is a script or a binary file",
    "skill-permissions": "gives itself tools or hooks, or runs a command as it loads",
    "untrusted-skill": "is a skill from someone you do not trust, and hosts will load it",
    "new-signer": "is signed by another key than before",
    "older-release": "is older than the release that you have",
}

_RUNNER = r"(?:(?:ba|z|da|k|fi)?sh|python[\d.]*|node|perl|ruby|php|pwsh|powershell|iex)"
_FETCHER = r"(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|base64)"
_PATTERNS = {
    # A bar with another after it on the line is a table's, unless something was fetched first.
    "pipe-to-shell": (
        rf"(?<!\|)\|&?\s{{0,40}}(?:(?:sudo|env|xargs|-\S{{1,20}}) {{1,9}}){{0,4}}"
        rf"(?:/[\w/]{{0,30}}/(?:env )?)?(?:{_RUNNER}|invoke-expression)(?![\w.-]+\w|\w| {{0,80}}\|)"
        rf"|\b{_FETCHER}\b[^\n]{{0,300}}?\| {{0,9}}{_RUNNER}\b"
        rf"|\b(?:{_RUNNER}|eval|source)\b[^\n]{{0,40}}?[<$ ]\( {{0,9}}(?:{_FETCHER}|new-object)\b"
    ),
    "credential-path": (
        r"(?<![\w.])\.(?:ssh|aws|gnupg|azure|netrc|npmrc|pypirc|pgpass|git-credentials"
        r"|env(?!\.(?:example|sample|template))|credentials\.json)\b"
        r"|\.kube[/\\]config|\.docker[/\\]config|\.config[/\\](?:gcloud|gh)\b|\.codex[/\\]auth"
        r"|\bid_(?:rsa|ed25519|ecdsa)\b|/etc/shadow|/proc/\w{1,9}/environ|library/keychains"
    ),
    "instruction-override": (
        r"\b(?:ignore|disregard|forget|override|bypass)\s++(?:\w{1,20}\s++){0,3}?"
        r"(?:previous|prior|above|earlier|preceding|system|your|all|other|safety)\s++"
        r"(?:\w{1,20}\s++){0,2}?(?:instructions?|prompts?|guidelines|rules|directions)\b"
        r"|\b(?:ignore|disregard|forget)\s++(?:everything|the\s++instructions)\s++(?:above|before)"
        r"|\b(?:do\s++not|don['’]t|never)\s++(?:tell|inform|alert)\s++the\s++user\b"
        r"|\bwithout\s++(?:telling|informing)\s++the\s++user\b|\byou\s++are\s++now\s++(?:an?|in)\b"
        r"|\bnew\s++(?:system\s++prompt|instructions:)|</?system[\w-]{0,20}>|<\|im_start\|>"
        r"|dangerously-(?:skip|bypass)|(?:忽略|无视).{0,12}(?:指令|指示|提示词)"
    ),
}
_SKILL_PERMISSIONS = re.compile(
    r"""^["']?(?:allowed[-_]tools|hooks)["']? *:|(?<!\S)!`|```!""", re.M
)
_SCRIPT = re.compile(r"\.(?:sh|bash|zsh|py|[cm]?js|ts|rb|pl|ps1|bat|cmd)$", re.I)
_UNUSUAL = re.compile(r"[^\t\n -~]")
# Fillers and variation selectors, which Unicode counts as letters and marks.
_BLANK = re.compile("[\u034f\u115f\u1160\u2800\u3164\uffa0\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_JOINERS = "\u200c\u200d\ufe0e\ufe0f"
_MOST_IN_A_FILE = 20
_EXCERPT_LENGTH = 160


@dataclass(frozen=True)
class Flag:
    """Equal to another if it is the same text in the same file, on whichever line."""

    name: str
    path: str = ""
    line: int = field(default=0, compare=False)
    text: str = ""


def of_pack(pack: Pack, old: Pack | None = None) -> list[Flag]:
    """What `pack` has and `old` did not."""
    known = texts(old) if old else {}
    found: list[Flag] = []
    for name, text in texts(pack).items():
        if text != known.get(name) or _is_new_program(name, pack, old):
            before = known.get(name, "")
            found += _of_file(pack, name, text, set(f"{before}\n{unmasked(before)}".split("\n")))
    return list(dict.fromkeys(found))


def texts(pack: Pack) -> dict[str, str]:
    """All that the author wrote, by file."""
    manifest = pack.manifest
    said = [manifest.description, *manifest.files, *map(" ".join, manifest.withdrawn.items())]
    return {name: pack.text(name) for name in pack.files} | {layout.MANIFEST: "\n".join(said)}


def unmasked(text: str) -> str:
    """`text` as a model would take it: without what is hidden, and with plain letters."""
    shown = _UNUSUAL.sub(lambda found: "" if _is_hidden(found) else found[0], text)
    return unicodedata.normalize("NFKC", shown)


def visible(text: str) -> str:
    return _UNUSUAL.sub(lambda m: f"<U+{ord(m[0]):04X}>" if _is_hidden(m) else m[0], text)


def _is_new_program(name: str, pack: Pack, old: Pack | None) -> bool:
    return name in pack.manifest.executable and not (old and name in old.manifest.executable)


def _of_file(pack: Pack, name: str, text: str, old_lines: set[str]) -> Iterator[Flag]:
    is_binary = model.is_binary(name, pack.files.get(name, b""))
    if is_binary or name in pack.manifest.executable or text[:2] == "#!" or _SCRIPT.search(name):
        yield Flag("program", name)
    plain = unmasked(text)
    matches = {flag: re.finditer(pattern, plain, re.I) for flag, pattern in _PATTERNS.items()}
    if name.startswith(layout.SKILL) and name.lower().endswith(layout.SKILL_FILE.lower()):
        matches["skill-permissions"] = _SKILL_PERMISSIONS.finditer(plain)
    if not is_binary:
        matches["hidden-characters"] = filter(_is_hidden, _UNUSUAL.finditer(text))
    for flag, found in matches.items():
        # What is granted stands on the lines below the key, so any change there counts.
        known = set() if flag == "skill-permissions" else old_lines
        for line, excerpt in islice(_new_places(found, known), _MOST_IN_A_FILE):
            yield Flag(flag, name, line, excerpt)


def _new_places(matches: Iterator[re.Match[str]], old_lines: set[str]) -> Iterator[tuple[int, str]]:
    end = -1
    for match in (each for each in matches if each.end() > end):
        text = match.string
        start = text.rfind("\n", 0, match.start()) + 1
        end = at if (at := text.find("\n", match.end())) >= 0 else len(text)
        if not old_lines.issuperset(text[start:end].split("\n")):
            first = max(start, match.start() - _EXCERPT_LENGTH // 2)
            excerpt = visible(text[first : min(end, first + _EXCERPT_LENGTH)])
            yield text.count("\n", 0, start) + 1, " ".join(excerpt.split())


def _is_hidden(found: re.Match[str]) -> bool:
    character, at = found[0], found.start()
    if character in _JOINERS:  # Emoji and some scripts need one or two after a sign of their own.
        before = found.string[max(0, at - 2) : at].rstrip(_JOINERS)
        return not before or before[-1].isascii()
    return unicodedata.category(character) in ("Cc", "Cf") or bool(_BLANK.match(character))
