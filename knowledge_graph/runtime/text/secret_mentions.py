"""Values that follow the mention of a secret, in whatever syntax or language: each is a guess."""

from __future__ import annotations

from knowledge_graph.runtime.text import secret_values
from knowledge_graph.runtime.text.secret_values import GUESS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from knowledge_graph.runtime.text.secret_values import Span

_OF_PASSWORDS = (
    *("passw", "passphrase", "secret", "credential", "login", "log in", "auth(", "crypt("),
    *("connect(", "connection(", "jwt.", "contrase", "senha", "mot de passe", "kennwort"),
    *("_pass", "psk", "bindpw", "rootpw"),
    *("密码", "密碼", "密钥", "パスワード", "비밀번호", "пароль", "Пароль"),
)
_OF_KEYS = (
    "token",
    "api key",
    "api_key",
    "api-key",
    "apikey",
    "access key",
    "license key",
    "_seed",
)
_CUES = _OF_PASSWORDS + _OF_KEYS
_REACH = 64  # characters from a mention to its value
_JUDGED = 200  # characters of a value

_WORD = r"""[^\s"'`<>|:=()\[\]{},;\\]{7,}+=*+"""
_JOINT = r"""[:>|"'`：]-?|(?<![=!])=| (?:is|are|-|/)(?= )|(?<=pw)(?= )|CDATA"""
_OFFERED = rf"(?:{_JOINT})[\s*\[{{]{{0,24}}+(?P<value>{_WORD})"
# What follows these words is about a secret, or about something else.
_OTHER_THINGS = (
    *("id", "ids", "hash", "digest", "sha", "sha1", "sha256", "commit", "rev", "name", "user"),
    *("file", "path", "url", "type", "version", "session", "code", "error", "address"),
    "h1",
)
_OTHER_TOKENS = ("page", "page_", "next", "next_", "unexpected ")
_TERMS = (
    *("sha", "md5", "utf", "base6", "base3", "auth", "argon", "kdf", "aes", "rsa", "int", "float"),
    *("x509", "http", "tls", "ipv", "25519", "pkcs", "win32", "python", "i18n", "2fa", "k8s"),
)


def find(text: str, lowered: str) -> Iterator[Span]:
    for cue in _CUES:
        searched = lowered if cue.isascii() else text
        at = searched.find(cue)
        while at >= 0:
            end = _end_of_reach(text, at)
            span = None
            if not lowered.endswith(_OTHER_TOKENS, 0, at):
                span = _value(text, at, end, is_password=cue in _OF_PASSWORDS)
            if span:
                yield span
            at = searched.find(cue, span[1] if span else max(at + 1, end - _REACH // 2))


def _end_of_reach(text: str, at: int) -> int:
    """A mention reaches to the end of its line, and into the next if that leaves a value open."""
    line = text[at : at + _REACH].partition("\n")[0]
    is_open = line.rstrip().endswith((":", "=", ": |", ": >", ": |-", ": >-", "</key>", '" {'))
    return at + (_REACH if is_open else len(line))


def _value(text: str, start: int, end: int, is_password: bool) -> Span | None:
    near = text[start : end + _JUDGED].partition(secret_values.MASK)[0]
    classes = secret_values.shape(near[: end - start + 16]).lower()
    if "a0" not in classes and "0a" not in classes:
        return None
    import re

    for match in re.finditer(_OFFERED, near):
        at, value = match.start("value"), match["value"].rstrip(".")
        if start + at >= end:
            break
        before = near[: match.start()].lower().rstrip(" \"'`\\")
        # In `password for root@localhost: …`, the account is not what follows.
        is_other = before.endswith(_OTHER_THINGS) and "@" not in before
        if is_other or not secret_values.is_literal(value):
            continue
        if _is_key(value) or (is_password and _is_password(value)):
            whole = re.compile(_WORD).match(text, start + at) or match
            return start + at, start + at + len(whole[0].rstrip(".")), GUESS
    return None


def _is_key(value: str) -> bool:
    if value.startswith(("sha1-", "sha256-", "sha384-", "sha512-")):
        return False
    is_name = "/" in value or "." in value or "_" in value
    return secret_values.is_random(value) if is_name else secret_values.is_key(value)


def _is_password(value: str) -> bool:
    """Not a name with a number in it, as `Argon2id` or `python3-dev`, nor a short hash."""
    lowered = value.lower()
    if any(mark in value for mark in "/_-") or not lowered.strip("0123456789abcdefx"):
        return False
    return secret_values.is_password(value) and not any(term in lowered for term in _TERMS)
