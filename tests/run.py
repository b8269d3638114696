"""Set up a private environment and the pinned host clients and tools, then run the tests.

python3 tests/run.py [PYTEST ARGUMENT…]
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CLIENTS = ROOT / "tests" / "clients"


def install_once(manifest, folder, command):
    """Run `command` beside `manifest`, unless `folder` was filled from this very manifest."""
    receipt = folder / ".installed"
    digest = hashlib.sha256(manifest.read_bytes()).hexdigest()
    if not receipt.exists() or receipt.read_text() != digest:
        subprocess.run(command, cwd=manifest.parent, check=True)
        receipt.write_text(digest)


def install_helm():
    """Debian has no Helm. Without micromamba, the test that needs it is skipped."""
    folder = ENVIRONMENT / "helm"
    if not (shutil.which("helm") or folder.exists()) and (mamba := shutil.which("micromamba")):
        subprocess.run(
            [mamba, "create", "-qy", "-p", folder, "-c", "conda-forge", "kubernetes-helm"]
        )


def main():
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", ".[dev]"]
    install_once(ROOT / "pyproject.toml", ENVIRONMENT, pip)
    if sys.platform == "linux" and (npm := shutil.which("npm")):
        flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
        install_once(CLIENTS / "package.json", CLIENTS / "node_modules", [npm, "install", *flags])
    install_helm()
    return subprocess.call([PYTHON, "-m", "pytest", *(sys.argv[1:] or ["-n", "auto"])], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
