"""A pack carries a rule's check, but a stranger's word never blocks a call."""

from tests.guard.calls import before, denial
from tests.packs.test_packs import make_key
from tests.sharing.machines import Machine, bare


def test_a_packs_check_warns_until_the_reader_enforces_it(tmp_path):
    author, reader = Machine(tmp_path / "author"), Machine(tmp_path / "reader")
    remote = bare(tmp_path / "packs.git")
    make_key(author.home / ".ssh/id_ed25519")
    name = author.json("remember", "Use pnpm", "--command", "npm install", "--enforce")["id"]
    author.run("pack", "publish", "team", "--all", "--to", remote.root)
    reader.configure("pack_trust: all\n")
    assert "warns of `npm install`" in reader.run("pack", "add", remote.root, "--yes").output
    denied, told = before(reader, "Bash", {"command": "npm install"})
    assert "Use pnpm" in told and not denied
    reader.run("enforce", name)
    assert denial(reader, "npm install")
