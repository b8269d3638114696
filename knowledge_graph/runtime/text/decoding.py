"""Bytes to text, for hooks and the index alike."""

# Python's own escape for each byte that is not UTF-8, and what the byte means in Windows-1252.
_STRAY_BYTES = range(0xDC80, 0xDD00)


def encoding_of(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, as the standard library tells them apart."""
    # The library's answer for nearly every file, without an import that doubles a hook's cost.
    if data[:2].isascii() and 0 not in data[:2]:
        return "utf-8"
    import json

    return json.detect_encoding(data)


def decode(data: bytes) -> str:
    """Bytes that are not UTF-8 stay as lone surrogates. Raises UnicodeDecodeError for broken
    UTF-16."""
    return data.decode(encoding_of(data), "surrogateescape")


def has_stray_bytes(text: str) -> bool:
    try:
        text.encode("utf-8")
    except UnicodeEncodeError:
        return True
    return False


def printable(text: str) -> str:
    """`text` with its stray bytes shown as Windows-1252, in which older nodes were saved."""
    if not has_stray_bytes(text):
        return text
    shown = bytes(range(0x80, 0x100)).decode("cp1252", "replace")
    others = dict.fromkeys(range(0xD800, 0xE000), "\ufffd")
    return text.translate(others | dict(zip(_STRAY_BYTES, shown, strict=True)))
