"""Changing many files as one, even if the process is killed.

The new contents are staged first. Renaming one record then commits them, and whoever finds that
record finishes the moves. It lies in the user's data folder, as a clone could ship a project's.
"""

import errno
import json
import os
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from knowledge_graph.core import files, locks
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import formats, localfiles, userdata
from knowledge_graph.runtime.project import Project, below

# By absolute path. None removes a file.
Contents = Mapping[str, bytes | None]

VERSION = 1

_FOLDER = "journal"
_LOCK = "lock"
_STAGING = "staging.json"
_COMMITTED = "committed.json"


def write(contents: Contents, project: Project | None = None) -> None:
    """Make all these changes or none. New files outside `project`'s work tree are owner-only."""
    if not contents:
        return
    # A move is a rename only within one file system, so the project's files wait in it.
    name = f"staged-{os.urandom(4).hex()}"
    stages = [_own(name)]
    if project and os.path.isdir(project.data) and not os.path.islink(project.data):
        stages.append(os.path.join(project.make_checkout_folder(), name))
    record: dict[str, Any] = {"version": VERSION, "stages": stages}
    with ExitStack() as stack:
        is_recorded = _begin(stack, record)
        try:
            record["moves"] = _stage(contents, stages, project)
            if is_recorded:
                files.write_whole(_own(_STAGING), json.dumps(record).encode())
        except BaseException:
            _clear(record, is_recorded)
            raise
        if is_recorded:
            os.replace(_own(_STAGING), _own(_COMMITTED))
        for staged, target, _ in record["moves"]:
            _move_or_explain(staged, target, is_recorded)
        _clear(record, is_recorded)


def finish() -> None:
    """Complete a write that was killed after its commit, or clear away one killed before."""
    is_committed = os.path.exists(_own(_COMMITTED))
    if is_committed or os.path.exists(_own(_STAGING)):
        with ExitStack() as stack:
            try:
                # A writer that is still staging has changed nothing, so nobody waits for it.
                stack.enter_context(locks.at(_own(_LOCK), locks.FOREVER if is_committed else 0))
            except OSError:
                return
            _recover()


def _begin(stack: ExitStack, record: dict[str, Any]) -> bool:
    """Take the lock and leave the record. False in a sandbox that keeps us inside the project.

    Without a record each file is still whole after a kill, but the change may be half made.
    """
    try:
        userdata.make_folder(_FOLDER)
        stack.enter_context(locks.at(_own(_LOCK)))
    except OSError:
        return False
    _recover()
    try:
        files.write_whole(_own(_STAGING), json.dumps(record).encode())
    except OSError:
        return False
    return True


def _stage(contents: Contents, stages: list[str], project: Project | None) -> list[list[str]]:
    """For each move: what is staged (nothing for a removal), its target, and that one's stamp."""
    moves: dict[str, list[str]] = {}
    places: dict[str, tuple[str, str]] = {}
    for path, data in contents.items():
        parent, name = os.path.split(os.path.realpath(path) if os.path.islink(path) else path)
        if parent not in places:
            places[parent] = _place(parent)
        parent, missing = places[parent]
        target = os.path.join(parent, name)
        if os.path.isdir(target):
            raise UserError(f"{target} is a folder, where a file belongs. Nothing was changed.")
        if data is None:
            moves[target] = ["", target, localfiles.stamp(target)]
            continue
        # A new folder arrives whole, in one move.
        unit = missing or target
        is_near = project is not None and below(project.root, target) is not None
        if unit not in moves:
            staged = os.path.join(stages[-1 if is_near else 0], str(len(moves)))
            moves[unit] = [staged, unit, localfiles.stamp(unit)]
        is_tracked = project is not None and is_near and below(project.data, target) is None
        try:
            _put(moves[unit][0] + target[len(unit) :], data, target, is_tracked)
        except OSError as error:
            raise UserError(f"{target}: {error.strerror}. Nothing was changed.") from error
    return list(moves.values())


def _place(folder: str) -> tuple[str, str]:
    """A folder with links followed, and the highest part of it that does not exist yet, if any."""
    real = present = os.path.realpath(folder)
    missing = ""
    while not os.path.lexists(present):
        missing, present = present, os.path.dirname(present)
    if not (os.path.isdir(present) and os.access(present, os.W_OK)):
        raise UserError(f"{present} is not a folder that you can write. Nothing was changed.")
    return real, missing


def _put(staged: str, data: bytes, target: str, is_tracked: bool) -> None:
    _make_folder(os.path.dirname(staged), 0o777 if is_tracked else 0o700)
    mode = 0o666 if is_tracked else 0o600
    with open(staged, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
        file.write(data)
        # Only what replaces a file can lose anything in a power cut, and each sync is slow.
        if os.path.exists(target):
            shutil.copymode(target, staged)
            file.flush()
            os.fsync(file.fileno())


def _make_folder(folder: str, mode: int) -> None:
    """`os.makedirs` gives its mode to the last folder alone."""
    if not os.path.isdir(folder):
        _make_folder(os.path.dirname(folder), mode)
        os.mkdir(folder, mode)


def _move(staged: str, target: str) -> None:
    if not staged:
        Path(target).unlink(missing_ok=True)
    elif os.path.isdir(staged) and os.path.isdir(target):  # Made since, by someone else.
        for name in os.listdir(staged):
            inner = os.path.join(target, name)
            if os.path.isdir(inner) or not os.path.lexists(inner):
                _move(os.path.join(staged, name), inner)
    else:
        try:
            os.replace(staged, target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            _copy(staged, target)


def _copy(staged: str, target: str) -> None:
    """Across file systems. What is staged stays, so this too can be killed and done again."""
    folder, name = os.path.split(target)
    temporary = os.path.join(folder, f".{name[:50]}.kg-tmp")
    if os.path.isdir(staged):
        shutil.copytree(staged, temporary, dirs_exist_ok=True)
    else:
        shutil.copy(staged, temporary)
    os.replace(temporary, target)


def _move_or_explain(staged: str, target: str, is_recorded: bool = True) -> None:
    try:
        _move(staged, target)
    except OSError as error:
        advice = f", or delete {_own(_COMMITTED)} to give the rest up" if is_recorded else ""
        raise UserError(
            f"A change cannot be finished: {target}: {error.strerror}. "
            f"Put that right and run this again{advice}."
        ) from error


def _recover() -> None:
    for name in (_COMMITTED, _STAGING):
        record = localfiles.read_json(_own(name))
        formats.refuse_newer(record, VERSION, _own(name))
        for staged, target, stamp in record.get("moves", ()) if name == _COMMITTED else ():
            is_due = not staged or os.path.exists(staged)
            # What the user has edited or removed since the kill is newer than what we have.
            is_untouched = os.path.isdir(staged) or localfiles.stamp(target) == stamp
            if is_due and is_untouched and os.path.isdir(os.path.dirname(target)):
                _move_or_explain(staged, target)
        if os.path.exists(_own(name)):
            _clear(record, is_recorded=True)


def _clear(record: dict[str, Any], is_recorded: bool) -> None:
    for stage in record.get("stages", ()):
        shutil.rmtree(stage, ignore_errors=True)
    for name in (_COMMITTED, _STAGING) if is_recorded else ():
        Path(_own(name)).unlink(missing_ok=True)


def _own(*parts: str) -> str:
    return os.path.join(userdata.folder(), _FOLDER, *parts)
