"""This machine's installation, and the pointer by which every project's launcher finds it."""

import compileall
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import knowledge_graph
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import write_whole
from knowledge_graph.installer import requirements

_PACKAGE = Path(knowledge_graph.__path__[0])


def pointer_file() -> Path:
    """One place on every system: a host may give the launcher no variable but HOME."""
    return Path.home() / ".local" / "share" / "knowledge-graph" / "installation"


def pointed_at() -> list[str]:
    """The interpreter and the hook script that launchers run now; nothing if there is none."""
    try:
        return os.fsdecode(pointer_file().read_bytes()).splitlines()
    except OSError:
        return []


def this_installation() -> list[str]:
    return [Path(sys.executable).as_posix(), (_PACKAGE / "hook_entry.py").as_posix()]


def link() -> None:
    """Make launchers run this installation. Raises UserError if it does not work."""
    requirements.check_sqlite()
    # Some installers compile nothing, which would leave that cost to a hook.
    for folder in (_PACKAGE / "runtime", Path(knowledge_graph.BUNDLE, "hooks")):
        compileall.compile_dir(folder, quiet=2)
    compileall.compile_file(_PACKAGE / "__init__.py", quiet=2)
    is_new = pointed_at() != this_installation()
    if is_new:
        _confirm_it_runs()
    _confirm_hooks_run()
    if is_new:
        write_whole(pointer_file(), os.fsencode("\n".join(this_installation()) + "\n"))


def _confirm_it_runs() -> None:
    command = [sys.executable, "-E", "-P", "-c", "import knowledge_graph"]
    if subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode:
        raise UserError(
            f"{sys.executable} cannot import knowledge_graph without PYTHONPATH, so a host could "
            "not start it. Nothing was changed; install with install.py, pipx or uv."
        )


def _confirm_hooks_run() -> None:
    """They start Python in their own way, and say nothing when they fail."""
    python, entry = this_installation()
    with tempfile.TemporaryDirectory() as empty:
        done = subprocess.run(
            [python, "-I", "-S", entry],
            input=b'{"hook_event_name": "PostToolUse", "session_id": "kg-doctor"}',
            env=os.environ | {"KG_PROJECT_DIR": empty},
            capture_output=True,
        )
    if b"knowledge-graph: ready" not in done.stdout:
        cause = done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2] or "no answer"
        raise UserError(
            f"hooks do not run on Python {sys.version.split()[0]} ({cause}). Nothing was changed; "
            "install with another Python, or upgrade knowledge-graph."
        )
