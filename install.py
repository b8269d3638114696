"""Install knowledge-graph on this machine, then in a project. Run it again to upgrade.

usage: python3 install.py [PROJECT] [--init] [--dry-run] [--local] [--host NAME] [--semantic]

  PROJECT    the project's folder, if not the one you are in
  --init     also write first rules, where the history gives strong evidence
  --dry-run  show what would change, and change nothing
  --local    change no tracked file
  --host     claude, codex, copilot, cursor, gemini, opencode or qwen; repeat it for several
  --semantic also install the libraries for search by meaning

It needs Python 3.11 or later and nothing else. Other options are passed on to `kg install`.
"""

from __future__ import annotations  # An old Python has to get as far as the version check.

import filecmp
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
PACKAGED = ("knowledge_graph", "hooks", "mcp_server", "skill", "templates")
COMMANDS = ("kg", "knowledge-graph")
OLDEST_PYTHON = (3, 11)
WINDOWS = os.name == "nt"
IMPORT = b"from knowledge_graph.cli.main import main\n"
GUARDED_IMPORT = b"""try:
    from knowledge_graph.cli.main import main
except ImportError as error:
    sys.exit(f"Error: knowledge-graph does not load on Python {sys.version.split()[0]} ({error}). "
             "Python may have been upgraded: run knowledge-graph's install.py again.")
"""


def main(arguments: list[str]) -> int:
    if "-h" in arguments or "--help" in arguments:
        print(__doc__)
        return 0
    environment = Path.home() / ".local" / "share" / "knowledge-graph" / "environment"
    if arguments[:1] == ["--from"]:
        return install_from(environment, arguments[1], arguments[2:])
    semantic = "--semantic" in arguments
    arguments = [word for word in arguments if word != "--semantic"]
    check_before_starting(arguments)
    if "--dry-run" in arguments:
        with tempfile.TemporaryDirectory() as scratch:
            environment = environment if is_current(environment) else Path(scratch)
            prepare(environment)
            return install_in_project(environment, arguments)
    prepare(environment, semantic)
    advice = link_commands(environment, Path.home() / ".local" / "bin")
    has_project = names_a_project(arguments) or Path.cwd().resolve() != SOURCE
    if has_project and "--no-project" not in arguments:
        status = install_in_project(environment, arguments)
    else:
        status = install_in_project(environment, ["--no-project"])
        if not status:
            print("Installed. Now run `kg install` in a project of yours, or add the plugin.")
    for line in advice:
        print(f"\n{line}")
    return status


def install_from(environment: Path, requirement: str, arguments: list[str]) -> int:
    """For a `kg` in the cache of uvx or pipx: install `requirement`, and run that `kg` instead."""
    if not is_current(environment, requirement):
        fill(environment, requirement, requirement)
    advice = link_commands(environment, Path.home() / ".local" / "bin")
    python = program(environment, "python")
    status = subprocess.call([python, "-I", "-m", "knowledge_graph", *arguments])
    for line in advice:
        print(f"\n{line}", file=sys.stderr)
    return status


def check_before_starting(arguments: list[str]) -> None:
    """Refuse now what would otherwise fail after the download."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Error: this is Python {sys.version.split()[0]}; run it with 3.11 or later.")
    if not (SOURCE / "knowledge_graph").is_dir():
        sys.exit("Error: install.py needs the rest of its repository. Run it from a clone.")
    first = arguments[0] if arguments else "."
    if not first.startswith("-") and not os.path.isdir(os.path.expanduser(first)):
        sys.exit(f"Error: {first} is not a folder.")


def names_a_project(arguments: list[str]) -> bool:
    pairs = zip(["", *arguments], arguments, strict=False)
    named = [word for before, word in pairs if before not in ("--host", "--jq") and word[:1] != "-"]
    return "KG_PROJECT_DIR" in os.environ or bool(named)


def install_in_project(environment: Path, arguments: list[str]) -> int:
    python = program(environment, "python")
    return subprocess.call([python, "-I", "-m", "knowledge_graph", "install", *arguments])


def program(environment: Path, name: str) -> Path:
    return environment / (f"Scripts/{name}.exe" if WINDOWS else f"bin/{name}")


def source_digest() -> str:
    digest = hashlib.sha256((SOURCE / "pyproject.toml").read_bytes())
    for path in sorted(path for folder in PACKAGED for path in (SOURCE / folder).rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(os.fsencode(path.relative_to(SOURCE)) + path.read_bytes())
    return digest.hexdigest()


def is_current(environment: Path, requirement: str = "") -> bool:
    # A file or folder may have changed since, though its address has not.
    if " @ file:" in requirement:
        return False
    receipt = environment / "source.sha256"
    return (
        receipt.is_file()
        and receipt.read_text(encoding="utf-8") == (requirement or source_digest())
        and succeeds(program(environment, "python"), "-I", "-c", "import knowledge_graph")
    )


def prepare(environment: Path, semantic: bool = False) -> None:
    """Make a private environment that holds this very source."""
    if semantic or not is_current(environment):
        fill(environment, f"{SOURCE}{'[semantic]' * semantic}", source_digest())


def fill(environment: Path, requirement: str, receipt: str) -> None:
    print(f"Installing knowledge-graph and its libraries in {environment} ...", file=sys.stderr)
    python = program(environment, "python")
    # It is missing, or its Python has since been removed or upgraded.
    if not succeeds(python, "-I", "-c", "import site, os; os.listdir(site.getsitepackages()[0])"):
        venv.create(environment, clear=True, symlinks=not WINDOWS)
    installer = package_installer(python)
    is_upgrade = program(environment, "kg").exists()
    download(*installer, requirement)
    # pip would keep another commit that has the same version number.
    if is_upgrade and "://" in requirement and "--reinstall" not in installer:
        download(*installer, "--force-reinstall", "--no-deps", requirement)
    explain_broken_imports(environment)
    (environment / "source.sha256").write_text(receipt, encoding="utf-8")


def download(*command: str | Path) -> None:
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    if done.returncode:
        last_lines = "\n".join(done.stdout.splitlines()[-15:])
        sys.exit(f"{last_lines}\nError: the download or build failed. No project was changed.")


def explain_broken_imports(environment: Path) -> None:
    """After Python is upgraded in place, pip's scripts would end in a traceback."""
    for name in () if WINDOWS else COMMANDS:
        script = program(environment, name)
        script.write_bytes(script.read_bytes().replace(b"\n" + IMPORT, b"\n" + GUARDED_IMPORT))


def package_installer(python: Path) -> list[str | Path]:
    """Debian and Ubuntu ship a Python that cannot put pip in an environment, so try others."""
    own: list[str | Path] = [python, "-I", "-m", "pip"]
    outer: list[str | Path] = [sys.executable, "-m", "pip", "--python", python]
    # A copy, since links would lead into uv's cache.
    options: list[str | Path] = ["--python", python, "--compile-bytecode", "--link-mode", "copy"]
    if started_by := os.environ.get("UV"):  # It has just downloaded all that we need.
        return [started_by, "pip", "install", *options, "--reinstall"]
    if succeeds(*own, "--version") or succeeds(python, "-I", "-m", "ensurepip"):
        return [*own, "install", "--no-user"]
    if succeeds(*outer, "--version"):
        return [*outer, "install", "--no-user"]
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", *options, "--reinstall"]
    sys.exit("Error: this Python has no pip. On Debian or Ubuntu: sudo apt install python3-venv")


def succeeds(*command: str | Path) -> bool:
    try:
        return not subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode
    except OSError:
        return False


def link_commands(environment: Path, folder: Path) -> list[str]:
    """Put our commands in `folder`, and return what the user needs to know to run them."""
    advice = []
    folder.mkdir(parents=True, exist_ok=True)
    for name in COMMANDS:
        ours = program(environment, name)
        link = folder / ours.name
        if link.exists() and filecmp.cmp(link, ours, shallow=False):
            continue
        if link.exists() and b"knowledge_graph.cli" not in link.read_bytes():
            advice.append(f"{link} is another program and was left alone. Ours is {ours}.")
            continue
        link.unlink(missing_ok=True)
        if WINDOWS:  # A link there takes special rights.
            shutil.copy2(ours, link)
        else:
            link.symlink_to(ours)
    if folder.resolve() not in [Path(each).resolve() for each in os.get_exec_path()]:
        how = "to your user's Path" if WINDOWS else 'with: export PATH="$HOME/.local/bin:$PATH"'
        advice.append(
            f"{folder} is not on your PATH. Agents do not need it there, but to type `kg`,\n"
            f"add it {how}"
        )
    return advice


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except OSError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run it again to carry on.")
