"""Running git: bounded in time, offline, never prompting, and deaf to display settings."""

from __future__ import annotations

import os
import sys

from knowledge_graph.runtime import spawn
from knowledge_graph.runtime.project import LAUNCHER, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from subprocess import Popen

# Git exports these to its hooks and aliases, where they would override our folder and paths.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_PREFIX", "GIT_COMMON_DIR"),
    *(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
)

_PLAIN_OUTPUT = (
    "color.ui=false",
    "core.quotePath=false",
    "core.fsmonitor=false",
    "diff.autoRefreshIndex=false",  # It would take the index's lock from under the user's git.
    "diff.noprefix=false",
    "diff.mnemonicPrefix=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
    "log.showRoot=true",
    "log.follow=false",
)

# A partial clone then fails instead of downloading what it lacks. Git before 2.45 knows only the
# second, which outranks any `protocol.NAME.allow` of the user's.
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_NOT_FETCHED = ("promisor remote", "lazy fetching disabled", "' not allowed")
_TRANSFERS = ("clone", "fetch", "pull", "push", "ls-remote")
OFFLINE = ("-c", "protocol.allow=never")

PARTIAL = "this partial clone lacks the contents of old commits, so undone fixes go unnoticed"
PARTIAL_REMEDY = (
    "Run `git fetch --refetch --no-filter`, then `git config --unset "
    "remote.origin.partialclonefilter`; or clone again without --filter."
)

# An empty GIT_ASKPASS also overrides core.askPass. Stored credentials and an SSH agent still work.
NO_PROMPTS = {
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "false",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}

# What `kg install` writes.
_WIRING = (".agents/", ".claude/", ".codex/", ".cursor/", ".gitignore", ".mcp.json", "AGENTS.md")


class GitError(OSError):
    """Git is missing, took too long, or failed; the message is its own last line."""


class NotFetched(GitError):
    """A partial clone lacks what was asked for."""


def run(
    folder: str, *args: str, stdin: str = "", timeout: float = 60, may_fetch: bool = False
) -> str:
    """What git printed. Bytes that are not UTF-8 are kept as lone surrogates."""
    given = stdin.encode("utf-8", "surrogateescape")
    environment = _environment(may_fetch or args[0] in _TRANSFERS)
    try:
        status, output, errors = spawn.run(_command(folder, args), environment, given, timeout)
    except FileNotFoundError as error:
        raise GitError("git is not installed") from error
    except TimeoutError as error:
        raise GitError(f"git {args[0]} took more than {timeout:g} s") from error
    if status:
        raise _failure(args, errors)
    return _decode(output)


def reach(folder: str, *args: str, timeout: float) -> str:
    """Like `run`, for a command that talks to a remote. A failure says all that git said."""
    import subprocess
    import tempfile

    # Files, since an `ssh` that outlives git would keep a pipe open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            _command(folder, args),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            env=_environment(may_fetch=True),
            start_new_session=True,  # With no terminal, ssh cannot ask anything.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            failed = process.wait(timeout)
        except subprocess.TimeoutExpired as error:
            raise GitError(f"no answer within {timeout:g} s") from error
        finally:
            _end_with_children(process)
        output.seek(0)
        errors.seek(0)
        if failed:
            raise GitError(errors.read(10_000).decode("utf-8", "replace").strip() or "no message")
        return _decode(output.read())


def _end_with_children(process: Popen[bytes]) -> None:
    if process.poll() is not None:
        return
    if sys.platform == "win32":
        import subprocess

        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        import signal

        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def ask(folder: str, *args: str, timeout: float = 60) -> str:
    """Git's answer less its final line break, or nothing where git has none, or no repository."""
    try:
        return run(folder, *args, timeout=timeout).removesuffix("\n")
    except GitError:
        return ""


def head(folder: str) -> str:
    """The current commit; empty with no git or no commit yet."""
    return ask(folder, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")


def worktrees(project: Project) -> list[str]:
    """The project's folder in each checkout of its repository."""
    if not project.git_root:
        return []
    inner = project.root[len(project.git_root) :]
    lines = ask(project.root, "worktree", "list", "--porcelain").splitlines()
    tops = (line.removeprefix("worktree ") for line in lines if line.startswith("worktree "))
    return [os.path.realpath(top) + inner for top in tops]


def uncommitted(project: Project, timeout: float) -> list[tuple[str, str]]:
    """The status and path of each change to the project, untracked files last. Raises GitError."""
    arguments = ("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty", ".")
    records = run(project.root, *arguments, timeout=timeout).split("\0")[:-1]
    # Git names files from its own root, which may be above the project's.
    prefix = len(project.root) - len(project.git_root or project.root)
    changes = [(record[:2].strip(), record[3 + prefix :] or "./") for record in records]
    # Until they are committed, the install and its first nodes would pass for work in progress.
    if any(status in ("??", "A") and LAUNCHER.startswith(path) for status, path in changes):
        changes = [change for change in changes if not _is_from_install(*change)]
    return sorted(changes, key=lambda change: change[0] == "??")


def _is_from_install(status: str, path: str) -> bool:
    is_node = path.rpartition("/")[2] in ("CLAUDE.md", "AGENTS.md")
    return path.startswith(_WIRING) or (is_node and status in ("??", "A"))


def is_shallow(folder: str) -> bool:
    return ask(folder, "rev-parse", "--is-shallow-repository") == "true"


def is_partial(folder: str) -> bool:
    """Whether the clone was made with `--filter`, and so lacks old trees or contents."""
    return bool(ask(folder, "config", "--get-regexp", r"^remote\..*\.partialclonefilter$"))


def stream(folder: str, *args: str, separator: bytes = b"\n") -> Iterator[str]:
    """Git's output a record at a time, for what is too large to hold."""
    import subprocess
    import tempfile

    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            _command(folder, args),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=_environment(),
        ) as process,
    ):
        assert process.stdout
        rest, size = b"", 1 << 10  # Small at first, for a caller that needs only the start.
        while block := process.stdout.read(size):
            size = min(2 * size, 1 << 18)
            *records, rest = (rest + block).split(separator)
            yield from map(_decode, records)
        if rest:
            yield _decode(rest)
        if process.wait():
            errors.seek(0)
            raise _failure(args, errors.read())


def _command(folder: str, args: tuple[str, ...]) -> list[str]:
    return ["git", "-C", folder, *(w for s in _PLAIN_OUTPUT for w in ("-c", s)), *args]


def _environment(may_fetch: bool = False) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    kept |= NO_PROMPTS if may_fetch else _NO_FETCHING
    # Without optional locks, our `git status` cannot make the user's own git command fail.
    return kept | {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}


def _decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _failure(args: tuple[str, ...], stderr: bytes) -> GitError:
    said = stderr.decode("utf-8", "replace").strip() or "no message"
    if any(sign in said for sign in _NOT_FETCHED):
        return NotFetched(f"this partial clone lacks what git needs to read. {PARTIAL_REMEDY}")
    return GitError(f"git {args[0]} failed: {said.splitlines()[-1]}")
