"""Settings from the user's file, then the project's, then the environment."""

from __future__ import annotations

import os

from knowledge_graph.core import files, user
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import formats, jsonio, localfiles, settings
from knowledge_graph.runtime.project import Project

VERSION = 1

_UNSET = ("", "~", "null", "Null", "NULL")


def load(project: Project) -> settings.Settings:
    """Every setting. Also leaves those from files where hooks can read them."""
    personal = _personal()
    shared = _read(project.path(settings.CONFIG_FILE), settings.CONFIG_FILE)
    if refused := shared.keys() & settings.USER_ONLY:
        raise UserError(
            f"{settings.CONFIG_FILE}: {min(refused)} reaches outside the project, "
            f"so it can only be set in {user.config_file()}."
        )
    _compile(project, personal | shared)
    return _completed(personal | shared)


def of_user() -> settings.Settings:
    """For the settings that no project can change."""
    return _completed(_personal())


def of_user_file() -> settings.Settings:
    """Without the environment, which a cloned repository can set through a host's settings."""
    return settings.completed(_personal())


def _personal() -> dict[str, object]:
    return _read(str(user.config_file()), str(user.config_file()))


def _completed(written: dict[str, object]) -> settings.Settings:
    try:
        return settings.completed(written | settings.from_environment())
    except ValueError as error:
        raise UserError(f"{error}.") from error


def _read(path: str, name: str) -> dict[str, object]:
    text = files.read_text(path, name).readable
    if not text.strip():
        return {}
    from knowledge_graph.core import yamlio  # Most projects have no file, and PyYAML loads slowly.

    found = {}
    # As text: YAML's own types would turn the phrase `yes` into True, and `010` into 8.
    values = yamlio.parse_mapping(text, name, typed=False)
    formats.refuse_newer(values, VERSION, name)
    if slip := next(yamlio.slips(text), None):
        raise UserError(f"{name}:{slip[0]}: {slip[1]}.")
    for written, value in values.items():
        key = yamlio.key_spelled(written).replace("-", "_")
        if key == "version":
            continue
        if key not in settings.DEFAULTS:
            raise UserError(f"{name}: unknown setting {written}. {_suggestion(key)}")
        try:
            if value not in _UNSET:
                found[key] = settings.checked(key, value, key)
        except ValueError as error:
            raise UserError(f"{name}: {error}.") from error
    return found


def _suggestion(key: str) -> str:
    import difflib

    near = difflib.get_close_matches(key, settings.DEFAULTS, n=1)
    return f"Did you mean {near[0]}?" if near else f"Known: {', '.join(settings.DEFAULTS)}."


def _compile(project: Project, values: dict[str, object]) -> None:
    path = os.path.join(project.checkout_data, settings.COMPILED_FILE)
    if localfiles.read_json(path) != values:
        project.make_checkout_folder()
        localfiles.replace(path, jsonio.dumps(values))
