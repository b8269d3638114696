"""What a shell command checks, so that a pass can be paired with an earlier failure."""

from __future__ import annotations

from knowledge_graph.runtime.commands import shell, shellwords

# Their output and status say nothing about whether the code works.
_BYSTANDERS = (
    "cat head tail less more nl wc sort uniq cut tr tee grep egrep rg sed awk jq ls find fd tree"
    " pwd echo printf true false test [ which type diff cmp git gh export set source . rm mv cp"
    " mkdir touch chmod sleep kill stat file patch apply_patch fi done }"
)
# Nor do those of the cmdlets that start so.
_BYSTANDING_VERBS = (
    *("get-", "set-", "add-", "new-", "out-", "tee-", "write-", "select-", "where-", "foreach-"),
    *("sort-", "format-", "measure-", "convert", "join-", "test-path", "start-sleep"),
)
_RUNNERS = (
    *(("python", "-m"), ("uv", "run"), ("poetry", "run"), ("pnpm", "exec"), ("bundle", "exec")),
    *(("npx",), ("bunx",), ("uvx",), ("timeout",)),
)
_WITH_VERBS = ("cargo", "go", "npm", "pnpm", "yarn", "bun", "deno", "make", "just", "dotnet", "mvn")
_DRY_OPTIONS = ("--version", "--help", "--collect-only", "--co", "--no-run", "--list", "--dry-run")
# What follows these changes how a result is shown or where it goes, and not what is checked.
_SHOWING_OPTIONS = ("--tb", "--color", "--pretty", "--message-format", "--reporter", "-o", "-p")


def of(line: str) -> list[list[str]]:
    """For each program in `line` that checks something: its name and verb, then its targets."""
    runs = (_run(command.words) for _, command in shell.commands(line) if command.words)
    return [run for run in runs if run]


def hides_status(line: str) -> bool:
    """Whether `line` ends well however its check went, as `pytest | tail` does."""
    commands = [command for _, command in shell.commands(line) if command.words]
    checks = [at for at, command in enumerate(commands) if _run(command.words)]
    return bool(checks) and checks[-1] < len(commands) - 1


def covers(passed: list[list[str]], failed: list[list[str]], blamed: list[str]) -> bool:
    """Whether what passed includes what had failed, or else just what the error `blamed`."""
    return any(_includes(run, failed[-1], blamed) for run in passed)


def _includes(passed: list[str], failed: list[str], blamed: list[str]) -> bool:
    (name, *targets), (failed_name, *failed_targets) = passed, failed
    if name != failed_name:
        return False
    is_same_or_more = bool(failed_targets) and {*failed_targets} <= {*targets}
    return is_same_or_more or all(_holds(each, failed_targets + blamed) for each in targets)


def _holds(target: str, failed: list[str]) -> bool:
    name = target.replace("::", "/").rpartition("/")[2]
    inside = (f"{target}/", f"{target}::")
    return any(each in (target, name) or each.startswith(inside) for each in failed)


def without_runner(words: list[str]) -> list[str]:
    """The command itself, of one such as `uv run pytest` or `npx tsc`."""
    words = [_program(words[0]), *words[1:]]
    for runner in _RUNNERS:
        if tuple(words[: len(runner)]) == runner and (rest := _operands(words[len(runner) :])):
            start = next(at for at in range(len(runner), len(words)) if rest[0] in words[at])
            return without_runner(words[start:])
    return words


def _run(words: list[str]) -> list[str]:
    words = without_runner(words)
    is_bystander = words[0] in _BYSTANDERS.split() or (
        shellwords.is_cmdlet(words[0]) and words[0].startswith(_BYSTANDING_VERBS)
    )
    if is_bystander or any(option in words for option in _DRY_OPTIONS):
        return []
    targets = [word for word in _operands(words[1:]) if word != "run" or words[0] == "cargo"]
    verbs = 1 if words[0] in _WITH_VERBS else 0
    return [" ".join(words[:1] + targets[:verbs]), *targets[verbs:]]


def _program(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    return "python" if name.startswith("python") else name


def _operands(words: list[str]) -> list[str]:
    return [
        word.removeprefix("./").rstrip("/")
        for before, word in zip(["", *words], words, strict=False)
        if before not in _SHOWING_OPTIONS and word[:1] not in "-0123456789" and word != "."
    ]
