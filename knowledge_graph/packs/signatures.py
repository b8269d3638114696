"""Signatures and whose they are. `ssh-keygen -Y` does all the cryptography."""

import base64
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from knowledge_graph.core import config, files, user
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import git, localfiles, userdata

NAMESPACE = "knowledge-graph-pack"
LEVELS = ("own", "listed", "all")

_KEY = re.compile(r"(?:sk-)?(?:ssh|ecdsa)-[\w@.-]+ (?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/=]{4})?")
_FINGERPRINT = re.compile(r"SHA256:[A-Za-z0-9+/]{43}")
_USUAL_KEYS = ("id_ed25519", "id_ecdsa", "id_rsa")
_SECONDS = 30


def is_key(text: str) -> bool:
    return bool(_KEY.fullmatch(text))


def fingerprint(key: str) -> str:
    """As `ssh-keygen -l` prints it; empty for no key. Only a name: nothing is verified by it."""
    if not key:
        return ""
    blob = base64.b64decode(key.split()[1].rstrip("=") + "==")
    return f"SHA256:{base64.b64encode(hashlib.sha256(blob).digest()).decode().rstrip('=')}"


def key_file(typed: str | None) -> Path:
    """The key that was named, else the `pack_key` setting, else the one that ssh would use."""
    named = typed or config.of_user_file()["pack_key"]
    choices = [Path(named).expanduser()] if named else [_ssh() / name for name in _USUAL_KEYS]
    if found := next(filter(Path.is_file, choices), None):
        return found
    raise UserError(
        f"There is no SSH key {choices[0]} to sign with. Nothing was published: "
        "give --key FILE, or make one with `ssh-keygen -t ed25519`."
    )


def public_key(file: Path) -> str:
    return _stated_key(file) or _key_in(_keygen("-y", "-f", file, may_ask=True))


def sign(data: bytes, file: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data").write_bytes(data)
        _keygen("-Y", "sign", "-n", NAMESPACE, "-f", file, Path(folder, "data"), may_ask=True)
        return Path(folder, "data.sig").read_bytes().replace(b"\r\n", b"\n")


def verify(data: bytes, signature: bytes, key: str) -> None:
    """Raises UserError unless `key` signed exactly `data`, as a pack."""
    with tempfile.TemporaryDirectory() as folder:
        signers, signed = Path(folder, "signers"), Path(folder, "sig")
        signers.write_bytes(f"author {key}\n".encode())
        signed.write_bytes(signature)
        options = ("-n", NAMESPACE, "-I", "author", "-f", signers, "-s", signed)
        _keygen("-Y", "verify", *options, stdin=data, failure="its signature does not match")


def note_own(key: str) -> None:
    """A key that this user has signed with is theirs, wherever its file lies."""
    if key not in _own_keys():
        userdata.make_folder()
        localfiles.append_lines(str(_used_keys()), [key])


def trusted() -> set[str] | None:
    """The fingerprints whose entries are used, by the user's own files. None trusts anyone."""
    settings = config.of_user_file()
    level = settings["pack_trust"].strip().lower()
    if level not in LEVELS:
        raise UserError(f"{user.config_file()}: pack_trust must be one of {', '.join(LEVELS)}.")
    listed = map(_listed, settings["pack_signers"] if level == "listed" else ())
    return None if level == "all" else {*map(fingerprint, _own_keys()), *listed}


def is_trusted(key: str) -> bool:
    allowed = trusted()
    return allowed is None or fingerprint(key) in allowed


def _listed(written: str) -> str:
    if found := _FINGERPRINT.search(written):
        return found[0]
    if key := _key_in(written):
        return fingerprint(key)
    raise UserError(
        f"{user.config_file()}: {written[:60]!r} in pack_signers is neither a public key "
        "nor a fingerprint (SHA256:…)."
    )


def _own_keys() -> set[str]:
    # People also keep others' public keys there, but no one else's private key.
    pairs = [each for each in _ssh().glob("*.pub") if each.with_suffix("").is_file()]
    chosen = config.of_user_file()["pack_key"]
    stated = map(_stated_key, [*pairs, *([Path(chosen).expanduser()] if chosen else [])])
    used = map(_key_in, localfiles.read_text(str(_used_keys())).splitlines())
    return {*stated, *used} - {""}


def _stated_key(file: Path) -> str:
    public = file if file.suffix == ".pub" else Path(f"{file}.pub")
    return _key_in(files.read_text(public).readable) if os.access(public, os.R_OK) else ""


def _key_in(text: str) -> str:
    found = _KEY.search(text)
    return found[0] if found else ""


def _ssh() -> Path:
    return Path.home() / ".ssh"


def _used_keys() -> Path:
    return user.data_folder() / "pack-keys"


def _keygen(*args: str | Path, stdin: bytes = b"", may_ask: bool = False, failure: str = "") -> str:
    """Only at a terminal may it ask for a passphrase, or a touch of the key."""
    asks = may_ask and sys.stdin.isatty()
    try:
        done = subprocess.run(
            ["ssh-keygen", *args],
            input=None if asks else stdin,
            capture_output=True,
            env=None if asks else os.environ | git.NO_PROMPTS,
            start_new_session=not asks,
            timeout=None if asks else _SECONDS,
        )
    except FileNotFoundError as error:
        raise UserError("packs need ssh-keygen: install OpenSSH 8.2 or later.") from error
    except subprocess.TimeoutExpired as error:
        raise UserError(f"ssh-keygen took more than {_SECONDS} s.") from error
    if done.returncode:
        said = done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2].rstrip(".")
        advice = " Load the key with `ssh-add`." * ("passphrase" in said)
        raise UserError(f"{failure or 'ssh-keygen could not use the key'} ({said}).{advice}")
    return done.stdout.decode("utf-8", "replace")
