"""Words that a machine made, whoever the vendor, judged by their form and by what stands near.

The more a word resembles a hash or an id, the more its neighbours must say that it is a secret.
"""

from __future__ import annotations

from knowledge_graph.runtime.text import secret_values
from knowledge_graph.runtime.text.secret_values import GUESS, MASK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from knowledge_graph.runtime.text.secret_values import Span

_SHORTEST = 16
_JUDGED = 200  # characters of a word
_REACH = 64  # characters from a word to the mention of a secret
_JOINERS_AS_LETTERS = bytes.maketrans(b"_+/-.~%", b"a" * 7)

# What vendors start their keys with. These are refused, where any other word is a guess.
_PREFIXES = (
    *("SG.", "dop_v1_", "doo_v1_", "dor_v1_", "hvs.", "hvb.", "hvr.", "dckr_pat_", "dckr_oat_"),
    *("glrt-", "gldt-", "glptt-", "glcbt-", "glsa_", "glc_", "shpat_", "shpss_", "shpca_"),
    *("shppa_", "sq0atp-", "sq0csp-", "xkeysib-", "dapi", "dp.pt.", "dp.st.", "lin_api_"),
    *("PMAK-", "NRAK-", "pul-", "rubygems_", "sntrys_", "sntryu_", "sbp_", "sb_secret_"),
    *("pscale_", "tskey-", "gsk_", "xai-", "pplx-", "r8_", "ATATT", "ATBB", "AKCp", "GOCSPX-"),
    *("AGE-SECRET-KEY-", "ops_eyJ", "figd_", "nfp_", "ntn_", "fo1_", "fm2_", "LTAI", "dt0c01."),
    *("key-", "shpua_", "glft-", "glimt-", "gloas-", "glagent-", "glsoat-", "lin_oauth_"),
    *("nvapi-", "pcsk_", "lsv2_", "vcp_", "rnd_"),
)

# Random, and public: digests, public keys, inline files, compiled names and the ids of requests.
_PUBLIC_STARTS = (
    *("sha1-", "sha256-", "sha384-", "sha512-", "AAAAB3", "AAAAC3", "AAAAE2", "_Z", "__Z", "_R"),
    *("toolu_", "srvtoolu_", "call_", "msg_", "req_", "resp_", "chatcmpl-", "tmp"),
)
_PUBLIC_LEADS = ("base64,", "h1:", "sha256:", "sha256=", "md5:", "integrity", "checksum", "hash")
_ALPHABETS = ("abcdefgh", "ABCDEFGH", "0123456789")
_PUBLIC_NAMES = {
    *("id", "uuid", "guid", "uid", "oid"),
    *("sha", "md", "hash", "digest", "hexdigest", "checksum", "sum", "etag", "fingerprint"),
    *("thumbprint", "commit", "rev", "revision", "ref", "tree", "blob", "parent"),
    *("version", "build", "cache", "trace", "traceparent", "span", "request", "session", "gist"),
    *("name", "file", "path", "image", "container", "expected", "actual", "got", "want", "left"),
    *("right", "serial", "address", "user", "account", "tenant", "project", "job", "boundary"),
}
# How a word ends that names a secret, and one that only hints at it.
_MENTIONS = ("secret", "token", "password", "passwd", "credential", "bearer", "apikey")
_LABELS = (*_MENTIONS, "key")
_HINTS = (*_LABELS, "auth", "authorization", "cred", "api", "private", "access", "webhook", "otp")


def find(text: str, lowered: str) -> Iterator[Span]:
    for start, end in _long_words(text):
        word = text[start : min(end, start + _JUDGED)]
        if not secret_values.may_be_key(word):
            continue
        # What lies beyond a mask is out of reach, so that masking twice changes nothing.
        lead = text[max(0, start - _REACH) : start].rpartition(MASK)[2]
        tail = text[end : end + _REACH].partition(MASK)[0].partition("\n")[0]
        if prefix := _vendor_prefix(word):
            yield start + (len(prefix) if prefix[-1] == "." else 0), end, "access token"
        elif _is_public(word, lead):
            continue
        elif _is_path(word, lead):
            if word.startswith("//") and lead.endswith(":"):
                yield from _in_address(text[start:end], start)
        elif _is_key_alone(word, lead) or _is_key_here(word, lead, tail):
            padding = 2 if tail.startswith("==") else int(tail.startswith("="))
            yield start, end + padding, GUESS


def _long_words(text: str) -> Iterator[tuple[int, int]]:
    joined = text.encode("ascii", "replace").translate(_JOINERS_AS_LETTERS).decode()
    marks = secret_values.shape(joined).lower().replace("0", "a") + " "
    end = 0
    while (start := marks.find("a" * _SHORTEST, end)) >= 0:
        end = marks.find(" ", start)
        yield start, start + len(text[start:end].rstrip("."))


def _vendor_prefix(word: str) -> str:
    if word.startswith(_PREFIXES):
        for prefix in _PREFIXES:
            if word.startswith(prefix) and secret_values.is_key(word[len(prefix) :]):
                return prefix
    return ""


def _is_public(word: str, lead: str) -> bool:
    is_escaped_text = word.count("%") * 6 > len(word)
    is_ulid = len(word) == 26 and word.startswith("01") and word.isupper()
    if is_escaped_text or is_ulid or word.startswith(_PUBLIC_STARTS):
        return True
    return any(map(lead[-16:].lower().__contains__, _PUBLIC_LEADS))


def _is_path(word: str, lead: str) -> bool:
    """Base64 has slashes too, but hardly a word between them."""
    if lead.endswith(("\\", "@")) or word.startswith("//"):
        return True
    if "/" not in word:
        return False
    worded = sum(len(part) > 2 and part.isalpha() and part.islower() for part in word.split("/"))
    return worded > len(word) // 80 or not secret_values.is_random(word)


def _in_address(address: str, start: int) -> Iterator[Span]:
    """The parts of a URL that follow the mention of a secret."""
    before = ""
    for part in address.split("/"):
        if secret_values.is_key(part[:_JUDGED]) and not _is_file_name(part):
            names = _names(before)
            is_hinted = _speaks_of(names, _HINTS) and not _is_named_public(names[-1:])
            if _speaks_of(names[-1:], (*_LABELS, "hook")) or (is_hinted and _is_opaque(part)):
                yield start, start + len(part), GUESS
        before = f"{before}/{part}"[-_REACH:]
        start += len(part) + 1


def _is_key_alone(word: str, lead: str) -> bool:
    """A random word that is no hash, or a prefix and then a long number."""
    if word.startswith(_ALPHABETS) or _is_hexadecimal(word.replace("-", "")):
        return False
    shortest = 28 if lead.rstrip(" \t\"':=").lower().endswith("id") else 20
    is_random = len(word) >= shortest and secret_values.is_random(word)
    if is_random and (len(word) >= 40 or secret_values.is_garble(word)):
        return True
    body = max(_parts(word), key=len)
    if not secret_values.is_key(body):
        return False
    if len(body) >= shortest and not _is_hexadecimal(body):
        is_one_case = body.islower() or body.isupper()
        if secret_values.is_garble(body) or (is_one_case and len(body) >= 28):
            return True
    # Only a prefix tells a hexadecimal key from a hash.
    prefix = word.partition(body)[0]
    if not 2 < len(prefix) <= 24 or _is_file_name(word):
        return False
    if prefix.endswith("_") or prefix.isupper():
        is_long = len(body) >= 24 or prefix.endswith(("_live_", "_test_"))
    else:
        is_long = len(body) >= 32 and not _is_hash(body)
    return is_long and not _is_named_public(_names(prefix))


def _is_key_here(word: str, lead: str, tail: str) -> bool:
    """Whether the words around it make a secret of what could be a hash or an id."""
    is_given = lead.rstrip(" \t").endswith(("=", ":", "=>")) or lead.endswith(('"', "'"))
    is_hinted = any(map(f"{lead}{word}{tail}".lower().__contains__, _HINTS))
    if not (is_hinted or (is_given and len(word) >= 32 and _is_opaque(word))):
        return False  # Most hashes and ids leave here, which is cheap.
    label = _label(word)
    value = word[len(label) :]
    if not secret_values.is_key(value) or _is_file_name(value):
        return False
    if label and _is_word(_parts(value)[0]):
        return False  # A name such as `token-service-7d9f8b6c5d`.
    names = _names(lead + label)
    if _speaks_of(names[-1:], _LABELS):
        return not "".join(names[-2:-1]).endswith(secret_values.HARMLESS_KINDS)
    if _is_named_public(names[-2:]) or value.startswith(_ALPHABETS[:2]):
        return False
    if _is_opaque(value):
        return _speaks_of(names + _names(tail), _HINTS) or (is_given and len(value) >= 32)
    line = _names(lead.rpartition("\n")[2] + tail)
    is_near = _speaks_of(line, _MENTIONS) or {"api", "key"} <= {*line}
    if is_given:
        return (is_near or _speaks_of(names[-1:], _HINTS)) and (_is_uuid(value) or _is_hash(value))
    return is_near and _is_uuid(value)


def _label(word: str) -> str:
    """The start of `api-key-1f0c…`, up to its value."""
    length = at = 0
    for part in _parts(word)[:-1]:
        at += len(part) + 1
        if part.lower().endswith(_LABELS):
            length = at
    return word[:length]


def _parts(word: str) -> list[str]:
    return word.replace("-", "_").replace(".", "_").replace("+", "_").split("_")


def _names(text: str) -> list[str]:
    """The words of `text` in lower case, with those of `apiKey` apart."""
    classes = secret_values.shape(text)
    names, start = [], 0
    for run in classes.replace("0", " ").split(" "):
        for piece in run.replace("aA", "a A").split():
            names.append(text[start : start + len(piece)].lower())
            start += len(piece)
        start += 1
    return names


def _speaks_of(names: list[str], endings: tuple[str, ...]) -> bool:
    return any(name.removesuffix("s").endswith(endings) or name in endings for name in names)


def _is_named_public(names: list[str]) -> bool:
    return any(name.removesuffix("s") in _PUBLIC_NAMES or name in _PUBLIC_NAMES for name in names)


def _is_file_name(word: str) -> bool:
    stem, _, extension = word.rpartition(".")
    return bool(stem) and len(extension) <= 6 and extension.islower()


def _is_opaque(value: str) -> bool:
    """Whether `value` holds neither a word nor an everyday id."""
    if _is_uuid(value[:36]) or _is_uuid(value[-36:]):
        return False
    for part in _parts(value):
        if _is_hash(part) or (_is_word(part)):
            return False
    return _is_hexadecimal(value.replace("-", "")) or secret_values.is_garble(value)


def _is_word(part: str) -> bool:
    return secret_values.is_word(part) and not _is_hexadecimal(part)


def _is_uuid(value: str) -> bool:
    return [len(part) for part in value.split("-")] == [8, 4, 4, 4, 12]


def _is_hash(value: str) -> bool:
    """As long as a commit's, or as most other tools' digests."""
    return _is_hexadecimal(value) and len(value.removeprefix("0x")) in (40, 64)


def _is_hexadecimal(word: str) -> bool:
    return bool(word) and not word.lower().removeprefix("0x").strip("0123456789abcdef")
