"""Real build tools give the same output with our rules as without them."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.conftest import CLIENTS, unavailable

RULE = "Never use floats for money"


def run(project, *command):
    environment = os.environ | {"npm_config_update_notifier": "false", "npm_config_offline": "true"}
    done = subprocess.run(
        command, cwd=project.root, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def from_npm(name):
    if not (CLIENTS / ".bin" / name).exists():
        unavailable(f"{name} needs Linux and npm; tests/run.py installs it")
    return CLIENTS / ".bin" / name


def assert_unharmed(project, module, output):
    """The last step shows that the tool would have noticed a node in the folder."""
    before = output()
    project.run("remember", RULE, "--in", module)
    assert RULE in project.run("read", module).output
    assert output() == before
    project.write(f"{module}/CLAUDE.md", f"# Rules\n\n- {RULE}\n")
    assert output() != before


def packed(project):
    if not (npm := shutil.which("npm")):
        unavailable("needs npm")
    listing = run(project, npm, "pack", "--dry-run", "--json", "--silent")
    return {file["path"] for file in json.loads(listing)[0]["files"]}


def test_hatchling(project, tmp_path):
    manifest = '[project]\nname = "shop"\nversion = "1"\n'
    files = {"src/shop/__init__.py": "", "src/shop/pay/__init__.py": ""}
    project.commit("Start", {"pyproject.toml": manifest, **files})

    def wheel():
        run(project, sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path)
        with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    assert_unharmed(project, "src/shop/pay", wheel)


@pytest.mark.parametrize("listed", [{"files": ["lib"]}, {}])
def test_npm(project, listed):
    manifest = json.dumps({"name": "parse", "version": "1.0.0", **listed})
    project.commit("Start", {"package.json": manifest, "lib/parse/index.js": ""})
    assert_unharmed(project, "lib/parse", lambda: packed(project))


def test_npm_packs_no_local_file(project):
    manifest = '{"name": "parse", "version": "1.0.0"}'
    project.commit("Start", {"package.json": manifest, ".npmignore": "test/\n"})
    project.write("api/CLAUDE.md", f"- {RULE}\n")
    assert "npm would pack .claude/rules" in project.run("install", "--local").output
    assert "npm would pack" not in project.run("install", "--shared").output
    assert project.exists(".claude/rules/knowledge-index.md")
    assert not [path for path in packed(project) if "local" in path or "knowledge" in path]
    project.run("uninstall")
    assert project.read(".npmignore") == "test/\n"


def test_drizzle_kit(project):
    kit = from_npm("drizzle-kit")
    settings = "export default { dialect: 'sqlite', schema: './db/schema', out: './drizzle' }\n"
    table = (
        "import { integer, sqliteTable } from 'drizzle-orm/sqlite-core'\n"
        "export const carts = sqliteTable('carts', { id: integer() })\n"
    )
    project.commit("Start", {"drizzle.config.ts": settings, "db/schema/carts.ts": table})
    (project.root / "node_modules").symlink_to(CLIENTS)

    def migrations():
        shutil.rmtree(project.root / "drizzle", ignore_errors=True)
        subprocess.run([kit, "generate"], cwd=project.root, capture_output=True)
        return [file.read_text() for file in project.root.glob("drizzle/*.sql")]

    assert_unharmed(project, "db/schema", migrations)


def test_mkdocs(project, tmp_path):
    settings = "site_name: Shop\ndocs_dir: handbook\n"
    project.commit("Start", {"mkdocs.yml": settings, "handbook/index.md": "# Shop\n"})

    def pages():
        run(project, sys.executable, "-m", "mkdocs", "build", "-q", "-d", tmp_path / "site")
        return sorted((tmp_path / "site").rglob("*.html"))

    assert_unharmed(project, "handbook", pages)


def test_helm(project, tmp_path):
    helm = shutil.which("helm") or shutil.which("helm", path=Path(sys.prefix, "helm", "bin"))
    if not helm:
        pytest.skip("needs helm, which tests/run.py gets from conda-forge if micromamba is there")
    project.commit("Start", {"shop/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n"})

    def chart():
        run(project, helm, "package", "shop", "-d", tmp_path)
        with tarfile.open(tmp_path / "shop-1.0.0.tgz") as archive:
            return sorted(archive.getnames())

    assert_unharmed(project, "shop", chart)


@pytest.mark.parametrize("options", [{}, {"singleQuote": True, "proseWrap": "always"}])
def test_prettier(project, options):
    prettier = from_npm("prettier")
    guide = "# Cart\n\n## Conventions\n\n* Tabs\n* Short names\n\n## Setup\n\nRun it.\n"
    files = {"cart/CLAUDE.md": guide, "tax/a.txt": "", "docs/a.txt": ""}
    project.commit("Start", {".prettierrc": json.dumps(options), **files})
    run(project, prettier, "--write", ".")
    project.run("install")
    if not options:
        run(project, prettier, "--check", ".")
    run(project, prettier, "--write", ".")
    project.commit("Install and format")
    assert project.json("install")["changes"] == []
    texts = [RULE, "Avoid SELECT * in __init__ [files]", f"Keep {'very ' * 20}short lines"]
    saved = [
        project.json("remember", text, "--in", module)
        for module in (".", "cart", "tax", "docs")
        for text in texts
    ]
    project.commit("Rules")
    project.run("withdraw", *(each["id"] for each in saved[::2]), "--reason", "No")
    project.run("remember", "Prices are in cents", "--replaces", saved[5]["id"])
    run(project, prettier, "--check", ".")
