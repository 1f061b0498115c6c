"""SSH may answer before the boot has mounted everything."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from ....plugins.module_utils.adapters.mounts import mounts
from ....plugins.module_utils.base.commands import attempt
from ....plugins.module_utils.base.errors import NodeError
from ....plugins.module_utils.model.node import Node
from ..jobs import within
from ..result import CouldNotRun
from . import ram_and_cxl
from .snapshot import Snapshot
from .timer import has_systemd

_POLL_SECONDS = 2
_BOOTING = ("initializing", "starting")  # what `systemctl is-system-running` prints until the boot has ended


def wait_for(before: Snapshot, seconds: float) -> None:
    """For the boot's end, even if all is back: a service may yet set a device's owner, as it had before."""
    deadline = time.monotonic() + seconds
    while _is_booting() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    on_demand = {mount.path for mount in mounts.read() if mount.filesystem == "autofs"}
    for path in on_demand.intersection(mount.path for mount in before.mounts):
        _ask_for_mount(path, seconds)


def is_too_early(before: Snapshot, node: Node) -> bool:
    mounted = {mount.path for mount in node.mounts}
    links = {link for device in before.devices for link in device.links}
    is_all_back = all(mount.path in mounted for mount in before.mounts) and links.issubset(node.links)
    return not (is_all_back and ram_and_cxl.is_all_back(before.set_ups, node)) and _is_booting()


def _is_booting() -> bool:
    with suppress(NodeError):
        return has_systemd() and attempt(["systemctl", "is-system-running"]).stdout.strip() in _BOOTING
    return False


def _ask_for_mount(path: str, seconds: float) -> None:
    with suppress(OSError, CouldNotRun):  # the check then finds it unmounted
        within(seconds, lambda: os.close(os.open(path, os.O_RDONLY | os.O_DIRECTORY)))
