import pytest

from tests.hosts.clients import Clients


@pytest.fixture
def clients(home, claude, codex, more_hosts):
    """The real clients, in a second home that shares the first one's user data."""
    second = home.with_name("clients-home")
    second.mkdir()
    (home / ".local").mkdir(exist_ok=True)
    (second / ".local").symlink_to(home / ".local")
    return Clients(second)
