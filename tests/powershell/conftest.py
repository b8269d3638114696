import shutil
from pathlib import Path

import pytest

from tests.conftest import unavailable


@pytest.fixture
def pwsh(monkeypatch):
    """The real PowerShell. `.ci/run` brings one."""
    found = shutil.which("pwsh")
    if not found:
        unavailable("needs pwsh on the PATH")
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("POWERSHELL_UPDATECHECK", "Off")
    return Path(found)
