"""Every setting and its default, and how a hook reads them without parsing YAML."""

from __future__ import annotations

import os

from knowledge_graph.runtime import localfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from knowledge_graph.runtime.project import Project

    class Settings(TypedDict):
        background_refresh: bool
        refresh_time_limit: int
        refresh_threshold: int
        update_threshold: int
        prompt_hints: bool
        prompt_signals: bool
        signal_min_events: int
        signal_min_length: int
        completion_phrases: list[str]
        failure_phrases: list[str]
        exclude: list[str]
        placement: str
        composition_rules: list[str]
        transcripts: bool
        transcript_folders: list[str]
        keep_sessions_days: int
        semantic: bool
        semantic_model: str
        remote_time_limit: int
        pack_trust: str
        pack_signers: list[str]
        pack_key: str


CONFIG_FILE = ".knowledge/config.yaml"
COMPILED_FILE = "settings.json"

_COMPLETION_PHRASES = (
    "整理一下, 清理下, 确认, ok了, 可以了, 搞定了, 行了, 没问题了, 完成了, "
    "that works, that worked, this works, it works, it worked, works now, working now, "
    "looks good, looks great, lgtm, ship it, that fixed it, that did it, all good, "
    "we're done, wrap it up"
)
_FAILURE_PHRASES = (
    "还不行, 还是不行, 不对, 又错了, 又报错了, 仍然不行, 没解决, 还是报错, "
    "still failing, still fails, still broken, still wrong, still not working, "
    "still doesn't work, that didn't work, that doesn't work, that didn't fix it, "
    "that's wrong, that is wrong, this is wrong, that's not right, same error, failed again"
)

# A default also fixes its setting's type. KG_<KEY> in the environment overrides any of them.
DEFAULTS: Settings = {
    "background_refresh": True,
    "refresh_time_limit": 300,
    "refresh_threshold": 5,
    "update_threshold": 15,
    "prompt_hints": True,
    "prompt_signals": True,
    "signal_min_events": 3,
    "signal_min_length": 4,
    "completion_phrases": _COMPLETION_PHRASES.split(", "),
    "failure_phrases": _FAILURE_PHRASES.split(", "),
    "exclude": [],
    "placement": "auto",
    "composition_rules": [f"{t} + {t} = {t}" for t in ("depends_on", "part_of", "specializes")],
    "transcripts": True,
    "transcript_folders": [],
    "keep_sessions_days": 0,
    "semantic": False,
    "semantic_model": "",
    "remote_time_limit": 60,
    "pack_trust": "own",
    "pack_signers": [],
    "pack_key": "",
}

# These reach outside the project, so a cloned repository may not set them.
USER_ONLY: tuple[str, ...] = (
    *("transcripts", "transcript_folders", "keep_sessions_days", "semantic", "semantic_model"),
    *("remote_time_limit", "pack_trust", "pack_signers", "pack_key"),
)

_SWITCHES = {"1": True, "true": True, "yes": True, "on": True}
_SWITCHES |= {"0": False, "false": False, "no": False, "off": False}


def current(project: Project) -> Settings:
    """The settings as `config.load` last compiled them, with the environment's on top."""
    compiled = localfiles.read_json(os.path.join(project.checkout_data, COMPILED_FILE))
    valid = {k: v for k, v in compiled.items() if type(v) is type(DEFAULTS.get(k))}
    return completed(valid | from_environment())


def completed(values: dict[str, object]) -> Settings:
    """The defaults with `values` on top, whose types the caller has checked."""
    return DEFAULTS | values  # type: ignore[return-value]


def from_environment() -> dict[str, object]:
    """Raises ValueError, naming the variable, for a value of the wrong type."""
    names = {key: f"KG_{key.upper()}" for key in DEFAULTS}
    return {
        key: checked(key, os.environ[name], name)
        for key, name in names.items()
        if os.environ.get(name)
    }


def checked(key: str, value: object, label: str) -> object:
    """`value` as the type of its setting. Raises ValueError that starts with `label`."""
    default = DEFAULTS[key]  # type: ignore[literal-required]
    if isinstance(default, bool):
        result, wanted = _SWITCHES.get(str(value).strip().lower()), "true or false"
        return _required(result, label, wanted, value)
    if isinstance(default, (int, float)):
        wanted = "a whole number" if isinstance(default, int) else "a number"
        return _required(_number(type(default), value), label, f"{wanted}, 0 or more", value)
    if isinstance(default, list):
        return _required(_texts(value), label, "a list of texts", value)
    return _required(value if isinstance(value, str) else None, label, "a text", value)


def _required(result: object, label: str, wanted: str, value: object) -> object:
    if result is None:
        raise ValueError(f"{label} must be {wanted}, not {str(value)[:60]!r}")
    return result


def _number(kind: type[int | float], value: object) -> float | None:
    try:
        number = kind(str(value))
    except ValueError:
        return None
    return number if 0 <= number < 1e15 else None


def _texts(value: object) -> list[str] | None:
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(i, (str, int, float)) for i in items):
        return None
    return [text for item in items if (text := str(item).strip())]
