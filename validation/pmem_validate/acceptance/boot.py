"""SSH may answer before the boot has mounted everything."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from ....plugins.module_utils.adapters import mounts, udev
from ....plugins.module_utils.base.commands import attempt
from ....plugins.module_utils.base.errors import NodeError
from ....plugins.module_utils.model.node import Node
from ..jobs import within
from ..result import CouldNotRun
from .snapshot import Snapshot
from .timer import has_systemd

_POLL_SECONDS = 2
_BOOTING = ("initializing", "starting")  # what `systemctl is-system-running` prints until the boot has ended


def wait_for(before: Snapshot, seconds: float) -> None:
    """Until all is back, or the boot has ended without it, or the time is up."""
    deadline = time.monotonic() + seconds
    while is_too_early(before, Node(mounts=mounts.read(), links=udev.read_links())) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    on_demand = {mount.path for mount in mounts.read() if mount.filesystem == "autofs"}
    for path in on_demand.intersection(mount.path for mount in before.mounts):
        _ask_for_mount(path, seconds)


def is_too_early(before: Snapshot, node: Node) -> bool:
    mounted = {mount.path for mount in node.mounts}
    links = {link for device in before.devices for link in device.links}
    is_all_back = all(mount.path in mounted for mount in before.mounts) and links.issubset(node.links)
    return not is_all_back and _is_booting()


def _is_booting() -> bool:
    with suppress(NodeError):
        return has_systemd() and attempt(["systemctl", "is-system-running"]).stdout.strip() in _BOOTING
    return False


def _ask_for_mount(path: str, seconds: float) -> None:
    with suppress(OSError, CouldNotRun):  # the check then finds it unmounted
        within(seconds, lambda: os.close(os.open(path, os.O_RDONLY | os.O_DIRECTORY)))
