import os
import shutil
import subprocess
from pathlib import Path

import pytest

from benchmarks.harness import FOREIGN_VARIABLES, GIT_CONFIG

# Before the helpers are imported, so that their assertions show the values that failed.
pytest.register_assert_rewrite(*(f"tests.{path.stem}" for path in Path(__file__).parent.iterdir()))

from tests.hooks.support import teach  # noqa: E402
from tests.sandbox import Sandbox  # noqa: E402

CLIENTS = Path(__file__).parent / "clients" / "node_modules"


@pytest.fixture(autouse=True)
def scanner_cache(tmp_path_factory, monkeypatch):
    """The secret scanner's rules take seconds to compile, so all tests share them."""
    monkeypatch.setenv("KF_RULE_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "scanner"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the real home, or the settings of an agent that may be running it."""
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / ".gitconfig").write_text(GIT_CONFIG)
    for name in [name for name in os.environ if name.startswith(FOREIGN_VARIABLES)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    for name in ("LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):  # The second is platformdirs'.
        monkeypatch.setenv(name, str(folder / "AppData" / "Local"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    # A detached refresh would race with the test; those that want one switch it back on.
    monkeypatch.setenv("KG_BACKGROUND_REFRESH", "0")
    return folder


@pytest.fixture
def project(tmp_path, home):
    """An empty git repository."""
    return Sandbox(tmp_path / "project")


@pytest.fixture
def taught(project):
    """A project in which hooks have something to say."""
    return teach(project)


@pytest.fixture
def claude(home, monkeypatch):
    """The driver of the real Claude Code client."""
    from tests.clients import claude_host

    monkeypatch.setenv("CLAUDE_BIN", _client("@anthropic-ai/claude-code-linux-*/claude"))
    return claude_host


@pytest.fixture
def codex(home, monkeypatch):
    """The driver of the real Codex client."""
    from tests.clients import codex_host

    monkeypatch.setenv("CODEX_BIN", _client("@openai/codex-linux-*/vendor/*/bin/codex"))
    return codex_host


@pytest.fixture
def more_hosts(home):
    """The driver of the real Copilot CLI, OpenCode, Gemini CLI and Qwen Code."""
    from tests.clients import more_hosts

    for pattern in more_hosts.EXECUTABLES.values():
        _client(pattern)
    return more_hosts


def unavailable(reason):
    """Skip on a machine that lacks something, except in Linux CI, which must run everything."""
    required = os.environ.get("CI") and os.path.exists("/proc/self/ns/net")
    (pytest.fail if required else pytest.skip)(reason)


def _client(pattern):
    found = sorted(CLIENTS.glob(pattern))
    if not found:
        unavailable("the host clients need Linux and npm; tests/run.py installs them")
    search = os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin"])
    unshare, ip = shutil.which("unshare", path=search), shutil.which("ip", path=search)
    flags = "-n" if os.geteuid() == 0 else "-rn"
    if not (unshare and ip) or subprocess.call([unshare, flags, ip, "link", "set", "lo", "up"]):
        unavailable("the host clients run only in a network namespace, made with unshare and ip")
    return str(found[0])
