"""Secrets known by their place in a shell command."""

from __future__ import annotations

from knowledge_graph.runtime.text import secret_patterns
from knowledge_graph.runtime.text.secret_patterns import WORD
from knowledge_graph.runtime.text.secret_values import GUESS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from knowledge_graph.runtime.text.secret_patterns import Form
    from knowledge_graph.runtime.text.secret_values import Span

_SAME_COMMAND = r"(?:[^\n|;&`]|(?<=\\)\n){0,200}?\s"
_ARGUMENT = r"[^\s|;&]{1,200}+ "

# Programs, and the option by which each takes a password.
_OPTIONS = (
    (("curl", "wget"), r"(?:-[a-zA-Z]{0,6}[uU]|--(?:proxy-)?user)[ =]?[\"']?[\w.@\\-]*+:"),
    (("curl",), r"""(?:-E|--cert) ["']?[\w./-]++:"""),
    (
        ("etcdctl", "skopeo", "podman pull", "podman push"),
        r"(?:--user|--(?:src-|dest-)?creds)[ =][\"']?[\w.@-]++:",
    ),
    (("lftp",), r"-u [\"']?[\w.@-]++,"),
    (("http ", "https "), r"(?:-a|--auth)[ =][\"']?[\w.@-]++:"),
    (("mysql", "mariadb", "7z", "unrar"), r"-p"),
    (("sshpass",), r"(?<=sshpass )-p ?"),
    ((" login", "mongo", "cqlsh", "clickhouse", "psexec", "PsExec", "PSEXEC"), r"-p[ =]"),
    (("twine upload", "cypher-shell", "useradd", "usermod", "-keychain"), r"-p "),
    (("xfreerdp", "signtool"), r"/p[: ]"),
    (("redis-cli", "valkey-cli"), r"(?:-a|AUTH|auth) "),
    (("sqlcmd", "bcp ", "zip ", "mosquitto_", "ipmitool", "security import"), r"-P ?"),
    (("ldap", "security add-"), r"-w ?"),
    (("ssh-keygen",), r"-[NP] "),
    (("smbclient", "rpcclient"), r"-U ?[\"']?[\w.@\\/-]++%"),
    (("openssl",), r"(?:-k |[\"']?pass:)"),
    (("htpasswd",), r"-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} (?:[^\s|;&]{1,200}+ (?=[^\s|;&>])){1,2}"),
    (("rabbitmqctl",), r"(?:add_user|change_password) \S{1,64}+ "),
    (("vault login",), r"(?=\w\.)"),
    (("gh secret",), r"(?:-b|--body)[ =]"),
    (("snmpwalk", "snmpget", "snmpset"), r"-[cAX] "),
    (("nuget push",), r"-k "),
    (("doctl auth", "codecov "), r"-t "),
    (("create secret",), r"--from-literal[ =][\"']?[\w.-]++="),
    (("secretsmanager",), r"--secret-string[ =]"),
    (("keyvault secret", "ssm put-parameter"), r"--value[ =]"),
)

# Commands that take a secret as an argument, and what stands between.
_ARGUMENTS = (
    (("wpa_passphrase", "user-secrets set"), _ARGUMENT),
    (("mc alias set",), _ARGUMENT * 3),
    (("net use",), rf"(?:{_ARGUMENT}){{1,2}}/user:{_ARGUMENT}(?!/)"),
    (("net user",), _ARGUMENT + r"(?=\S{1,64}+ /add)"),
    (("cargo login", "operator unseal"), r"(?=\S{20})"),
    (("config pypi-token", "config github-oauth", "config gitlab-token"), _ARGUMENT),
    (("config http-basic",), _ARGUMENT * 2),
    (("bundle config",), rf"(?:{_ARGUMENT}){{1,3}}[\w.@-]++:"),
    (("pulumi config set",), rf"(?:--secret {_ARGUMENT}|{_ARGUMENT}(?={_ARGUMENT}--secret))"),
)

# What reads a secret from its input.
_READERS = (
    *("-stdin", "sudo -S", "chpasswd", "--with-token", "--passphrase-fd", "kinit"),
    *("secret set", "secret put", "secret create", "secrets create", "env add"),
)
_READER = rf"[^\n|;&]{{0,200}}?(?:{'|'.join(_READERS)})"
_PRINTED = r"(?:echo(?: -n)?|printf(?: .?%s(?:\\n)?.?)?) "
# Not the next word of a sentence about the option.
_PLAIN_WORD = r"(?!option|argument|parameter|switch|instead)(?P<secret>[a-z]{6,}+)(?= -|\r?\n|\Z)"

_FORMS: tuple[Form, ...] = (
    ("password", tuple(map(str.lower, _READERS)), rf"""{_PRINTED}{WORD}["']? ?\|{_READER}"""),
    ("password", ("<<<",), r"(?:-stdin|--with-token|sudo -S)[^\n|;&]{0,200}?<<< ?" + WORD),
    (
        GUESS,
        ("| base64", "|base64"),
        _PRINTED + r"""["']?(?:[\w.@-]++:)?(?P<password>[^\s"'|]++)"""
        r"""["']? ?\| ?base64""",
    ),
    (
        GUESS,
        ("> pass", "> secret", "> token", "> .pass", "> .secret", "> .token"),
        r"""echo(?: -n)? ["']?(?P<password>[^\s"'>]++)["']? >>? \.?[pst]""",
    ),
    (
        GUESS,
        ("-password ", "-passphrase "),
        rf"(?<!\S)-[\w-]{{0,24}}pass(?:word|phrase) {_PLAIN_WORD}",
    ),
    ("cookie", ("curl",), r"""(?<!\S)(?:-b|--cookie) (?=["']?[\w.-]{1,64}+=[^\s"']{8})""" + WORD),
    ("API key", ("curl",), r"""(?<!\S)(?:-u|--user) ["']?(?P<key>[\w-]++):"""),
    ("password", ("securestring",), r"(?i)-SecureString (?:-[A-Za-z]{1,16}+ ){0,3}" + WORD),
    (
        "password",
        ("sqlplus ", "expdp ", "impdp ", "oracle:"),
        r"(?:sqlplus |(?:ex|im)pdp |thin:)\w++/(?P<secret>[^\s@]++)",
    ),
)
_USER_AND_PASSWORD = r"""(?<!\S)-[uU] \S{1,64}+ -[pP] ["']?(?P<password>[^\s"']++)"""


def find(text: str, lowered: str) -> Iterator[Span]:
    yield from secret_patterns.find(text, lowered, _FORMS)
    for table, joint in ((_OPTIONS, _SAME_COMMAND), (_ARGUMENTS, "[ .]")):
        for programs, lead in table:
            for program in programs:
                if program in text:
                    name = program.strip()
                    # A pattern that starts with plain text is searched for many times faster.
                    pattern = rf"{name}(?<=\b{name}){joint}{lead}{WORD}"
                    yield from secret_patterns.matches(text, "password", pattern)
    if " -u " in lowered and " -p " in lowered:
        yield from secret_patterns.matches(text, GUESS, _USER_AND_PASSWORD)
