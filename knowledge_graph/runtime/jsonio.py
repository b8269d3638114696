"""JSON through the C accelerator alone: importing `json` would double a hook's start-up.

The accelerator is private, so `json` takes over on a Python where it does not work as expected.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Scan = Callable[[str, int], tuple[Any, int]]
    Encode = Callable[[object], str]


class _Grammar:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def _refuse(value: object) -> None:
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _accelerated() -> tuple[Scan, Encode]:
    import _json

    scan = _json.make_scanner(_Grammar)  # type: ignore[arg-type]
    pieces = _json.make_encoder(
        None, _refuse, _json.encode_basestring_ascii, None, ":", ",", False, False, False
    )
    sample = '{"a":[1]}'
    if "".join(pieces(scan(sample, 0)[0], 0)) != sample:
        raise ValueError("the accelerator has changed")
    return scan, lambda value: "".join(pieces(value, 0))


def _public() -> tuple[Scan, Encode]:
    import json

    encoder = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=_refuse)
    return json.JSONDecoder().raw_decode, encoder.encode


try:
    _scan, _encode = _accelerated()
except (ImportError, AttributeError, TypeError, ValueError):
    _scan, _encode = _public()


def loads(text: str) -> Any:
    """Parse one document. Raises ValueError for anything else."""
    text = text.lstrip("\ufeff").strip()
    try:
        value, end = _scan(text, 0)
    # The scanner raises SystemError when the module that defines its usual error is not loaded.
    except (StopIteration, SystemError, RecursionError) as error:
        raise ValueError("invalid JSON") from error
    if end != len(text):
        raise ValueError("invalid JSON: text after the document")
    return value


def dumps(value: object) -> str:
    """One line of ASCII, which reads the same under every code page."""
    return _encode(value)
