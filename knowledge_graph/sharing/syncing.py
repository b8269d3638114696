"""`kg sync`: fetch, merge in memory, push, and only then change the files here.

No commit waits here for a later push, so a refused secret is in no history. Whichever step a kill
interrupts, the next sync works out the same result again.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import TypedDict

from knowledge_graph.core import journal, limits, remotes
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.remotes import Blob, Remote
from knowledge_graph.runtime import formats, localfiles
from knowledge_graph.runtime.upkeep import autosync
from knowledge_graph.sharing import merging, mirrors, sync_state
from knowledge_graph.sharing.mirrors import Local, Mirrors
from knowledge_graph.sharing.sync_state import VERSION

BRANCH = "kg-sync"

_FORMAT_FILE = "kg-sync.json"
_BASE_FILE = "base.json"
_ATTEMPTS = 4


class Transfer(TypedDict):
    path: str
    deleted: bool


class Exchange(TypedDict):
    sent: list[Transfer]
    received: list[Transfer]
    notices: list[str]


def sync() -> Exchange:
    """What was sent and received. No project is touched."""
    chosen = sync_state.choices()
    if not chosen.remote:
        raise UserError(sync_state.NO_REMOTE)
    with sync_state.attempt():
        journal.finish()
        remote = remotes.opened(chosen.remote, autosync.path("cache.git"))
        return _exchange_retrying(remote, mirrors.chosen(chosen.handoffs))


def _exchange_retrying(remote: Remote, here: Mirrors) -> Exchange:
    for _ in range(_ATTEMPTS - 1):
        with suppress(remotes.Overtaken):
            return _exchange(remote, here)
    return _exchange(remote, here)


def _exchange(remote: Remote, here: Mirrors) -> Exchange:
    head = remote.fetch_branch(BRANCH)
    listing = remote.listing(head)
    _check_format(remote, listing)
    local, notices = here.read()
    obstacles = _obstacles(here, listing, local)
    notices += [f"{name} is not synced: {reason}" for name, reason in obstacles.items()]
    theirs = {n: blob.id for n, blob in listing.items() if here.path(n) and n not in obstacles}
    ours = {name: file.id for name, file in local.items() if name not in obstacles}
    limits.check_total(remote.address, len(theirs), sum(listing[name].size for name in theirs))

    texts = {file.id: file.data for file in local.values()}
    texts |= remote.read(blob for blob in theirs.values() if blob not in texts)
    base = _base(remote, head, here, {*ours, *theirs})
    merged = merging.merged(base | _older_handoffs(ours, theirs, texts), ours, theirs)
    sent, received = _changes(theirs, merged, texts), _changes(ours, merged, texts)
    if sent:
        _refuse_secrets(here, local, {merged.get(name) for name in sent} - {*theirs.values()})
        marker = {} if _FORMAT_FILE in listing else {_FORMAT_FILE: sync_state.encoded({})}
        head = remote.commit(head, sent | marker, "Sync notes")
        remote.push(head, BRANCH)

    # What was edited while we waited for the remote stays, and is merged next time.
    busy = {name for name in received if _has_changed(here, name, local.get(name))}
    received = {name: data for name, data in received.items() if name not in busy}
    journal.write({here.path(name): data for name, data in received.items()})
    # Apart from those files: were one edited after a kill, it must still count as a conflict.
    agreed = {n: blob for n in {*merged, *busy} if (blob := (ours if n in busy else merged).get(n))}
    by_path = {here.path(name): blob for name, blob in agreed.items()}
    sync_state.store(autosync.path(_BASE_FILE), {"commit": head, "files": by_path})
    return {"sent": _listed(sent), "received": _listed(received), "notices": sorted({*notices})}


def _obstacles(
    here: Mirrors, listing: Mapping[str, Blob], local: Mapping[str, Local]
) -> dict[str, str]:
    """The files that stay as they are on both sides, each with the reason."""
    names = [name for name in listing if here.path(name)]
    found = dict.fromkeys(mirrors.twins({*names, *local}), "another differs only in letter case.")
    for name in names:
        path = here.path(name)
        reason = here.obstacle(name, listing[name].size)
        if not reason and name not in local and os.path.lexists(path):
            reason = here.obstacle(name, os.path.getsize(path)) or f"{path} is in the way."
        if reason or not listing[name].is_file:
            found[name] = reason or "the remote has a link there."
    return found


def _base(remote: Remote, head: str, here: Mirrors, names: set[str]) -> dict[str, str]:
    """What both sides last had. A remote that is new or was rewound can delete nothing here."""
    stored = localfiles.read_json(autosync.path(_BASE_FILE))
    formats.refuse_newer(stored, VERSION, autosync.path(_BASE_FILE))
    if not (stored.get("commit") and remote.descends(head, stored["commit"])):
        return {}
    found = {name: stored["files"].get(here.path(name)) for name in names if here.is_present(name)}
    return {name: blob for name, blob in found.items() if blob}


def _older_handoffs(
    ours: merging.Tree, theirs: merging.Tree, texts: Mapping[str, bytes]
) -> dict[str, str]:
    """A handoff builds on its session's earlier one, which is therefore the base."""

    def saved(blob: str) -> tuple[int, str]:
        moment = localfiles.parse_object(texts[blob]).get("time")
        return moment if isinstance(moment, int) else 0, blob

    both = (name for name in ours if name.startswith(mirrors.HANDOFFS) and name in theirs)
    return {name: min(ours[name], theirs[name], key=saved) for name in both}


def _changes(
    old: merging.Tree, new: merging.Tree, texts: Mapping[str, bytes]
) -> dict[str, bytes | None]:
    names = sorted({name for name, _ in old.items() ^ new.items()})
    return {name: texts[new[name]] if name in new else None for name in names}


def _listed(changes: Mapping[str, bytes | None]) -> list[Transfer]:
    return [{"path": name, "deleted": data is None} for name, data in changes.items()]


def _has_changed(here: Mirrors, name: str, seen: Local | None) -> bool:
    return localfiles.stamp(here.path(name)) != (seen.stamp if seen else "")


def _refuse_secrets(here: Mirrors, local: Mapping[str, Local], leaving: set[str | None]) -> None:
    found = [
        f"{here.path(name)} seems to hold a secret ({kind})."
        for name, file in local.items()
        if file.id in leaving and (kind := mirrors.secret_in(name, file.data))
    ]
    if found:
        raise UserError(" ".join([*found[:10], "Name the secret instead of giving its value."]))


def _check_format(remote: Remote, listing: Mapping[str, Blob]) -> None:
    if blob := listing.get(_FORMAT_FILE):
        data = remote.read([blob.id])[blob.id] if blob.is_file and blob.size < 10_000 else b""
        if localfiles.parse_object(data).get("version") != VERSION:
            raise UserError(f"{remote.address} is not in sync format {VERSION}: upgrade kg.")
