"""The name of an entry's exact wording."""

import hashlib


def of(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode("utf-8", "replace")).hexdigest()[:12]
