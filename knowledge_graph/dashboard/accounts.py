"""Asking the system whether a connection over loopback was made by our own account."""

import os
import platform
import socket
import sys
from contextlib import suppress
from pathlib import Path

Address = tuple[str, int]

_TABLES = Path("/proc/net")
_IPV4_IN_IPV6 = bytes(10) + b"\xff\xff"


def is_owner(client: Address, server: Address) -> bool:
    """False too if the system cannot say."""
    if sys.platform == "linux":
        return _account_of(client, server) == os.geteuid()
    return is_held_by_owner(client, server)


def knows_browsers() -> bool:
    """Whether the owner's browser is sure to be known. Under WSL it runs on another system."""
    if sys.platform != "linux" or "microsoft" in platform.release().lower():
        return False
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        with socket.create_connection(address) as client:
            return is_owner(client.getsockname(), address)


def is_held_by_owner(client: Address, server: Address) -> bool:
    """Whether one of our account's processes has the client's end open."""
    import psutil  # Not installed on Linux, whose own tables are far quicker to read.

    owner = psutil.Process().username()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            held = process.net_connections("tcp") if process.username() == owner else []
            if any((_plain(c.laddr), _plain(c.raddr)) == (client, server) for c in held):
                return True
    return False


def _plain(address: Address | tuple[()]) -> Address | None:
    return (address[0].removeprefix("::ffff:"), address[1]) if address else None


def _account_of(client: Address, server: Address) -> int | None:
    for table, lead in (("tcp", b""), ("tcp6", _IPV4_IN_IPV6)):
        ends = f" {_listed(client, lead)} {_listed(server, lead)} "
        with suppress(OSError), (_TABLES / table).open(encoding="ascii") as rows:
            for row in rows:
                # A socket that was closed has no inode, and is listed as root's.
                if ends in row and (fields := row.split())[9] != "0":
                    return int(fields[7])
    return None


def _listed(address: Address, lead: bytes) -> str:
    """As the kernel prints it: 32 bits at a time, in this machine's byte order."""
    words = memoryview(lead + socket.inet_aton(address[0])).cast("I")
    return "".join(f"{word:08X}" for word in words) + f":{address[1]:04X}"
