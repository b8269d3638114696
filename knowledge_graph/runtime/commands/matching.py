"""Whether a command is the one that a rule names. In doubt it is not: a wrong denial costs more."""

from knowledge_graph.runtime.commands import shell
from knowledge_graph.runtime.commands.shellwords import Command, is_cmdlet

# The first operand of these says what they do, so `git stash push` is no `git push`.
_WITH_VERBS = (
    "git gh glab hg jj svn npm pnpm yarn bun deno npx pip pip3 pipx uv poetry pdm conda cargo go"
    " rustup dotnet docker docker-compose podman kubectl helm terraform tofu aws gcloud az brew apt"
    " apt-get gem bundle rails composer systemctl prisma alembic supabase flutter"
)
# After one of these verbs comes another.
_GROUPS = "compose stash remote worktree submodule run exec pr issue release repo pip db mod image"
# Options before a verb that are known to take no value. Any other may take the next word.
_SWITCHES = "-s --silent -q --quiet -v --verbose -g --global -y --yes -r --recursive -P --paginate"
# What follows these is prose or a pattern, even if it looks like an option.
_TEXT_OPTIONS = {
    "git": "-m -am --message --grep -S -G -e",
    "gh": "-t --title -b --body --notes",
    "grep": "-e",
    "rg": "-e",
}
# These read `-rf` as `-r -f`. Others have words such as `-delete` or `-race`.
_WITH_CLUSTERS = "rm cp mv ln chmod chown git docker curl tar grep rg sed ls pkill rsync"
_MOST_LETTERS = 4


def in_posix(words: str) -> str:
    """A rule may name a cmdlet, as in `Remove-Item -Recurse`."""
    if not is_cmdlet(words.partition(" ")[0]):
        return words
    from knowledge_graph.runtime.commands import powershell

    return powershell.as_posix(words)


def named(words: str) -> Command | None:
    """The command that a rule's words spell; None unless they are one, and with no redirect."""
    found = shell.commands(in_posix(words))
    return found[0][1] if len(found) == 1 and not found[0][1].redirects else None


def is_run_by(wanted: Command, command: Command) -> bool:
    """Whether `command` has the program, the wrappers and the words of `wanted`, and maybe more."""
    if not set(wanted.wrappers) <= set(command.wrappers):
        return False
    if not wanted.words:
        return True  # The rule is about `sudo`, say, whatever it runs.
    name = shell.program(wanted)
    if name != shell.program(command):
        return False
    asked, given = _arguments(name, wanted), _arguments(name, command)
    own = given[: given.index("--")] if "--" in given and "--" not in asked else given
    options = [word for word in asked if word.startswith("-")]
    if not all(_has_option(name, option, own) for option in options):
        return False
    operands = [word for word in asked if not word.startswith("-")]
    if name in _WITH_VERBS.split() and asked[:1] == operands[:1]:
        given = own
        for verb in operands[: 2 if operands and operands[0] in _GROUPS.split() else 1]:
            if (at := _place_of_verb(verb, given)) is None:
                return False
            operands, given = operands[1:], given[at + 1 :]
    remaining = iter(given)
    return all(operand in remaining for operand in operands)


def _arguments(name: str, command: Command) -> list[str]:
    """Without free text, and with `--key=value` as two words."""
    found: list[str] = []
    words = iter(command.words[1:])
    for word in words:
        option, assigns, value = word.partition("=")
        is_text = option in _TEXT_OPTIONS.get(name, "").split()
        if word.startswith("--") and assigns:
            if value != "false":
                found += [option] if is_text else [option, value]
        else:
            found.append(word.removeprefix("./").rstrip("/") or word)
            if is_text:
                next(words, None)
    return found


def _has_option(name: str, option: str, given: list[str]) -> bool:
    if option in given:
        return True
    if name not in _WITH_CLUSTERS.split() or not _is_cluster(option):
        return False
    return set(option) <= set("".join(filter(_is_cluster, given)))


def _is_cluster(word: str) -> bool:
    return word.startswith("-") and word[1:].isalpha() and len(word) <= 1 + _MOST_LETTERS


def _place_of_verb(verb: str, given: list[str]) -> int | None:
    """Only options and their values may come before it."""
    may_be_value = False
    for at, word in enumerate(given):
        if word == verb:
            return at
        is_option = word.startswith(("-", "+"))
        if not (is_option or may_be_value):
            break
        is_switch = word in _SWITCHES.split() or word.startswith(("--no-", "+"))
        may_be_value = is_option and not is_switch
    return None
