"""How long a boot waits for persistent memory. The kernel sets up every page first, which takes minutes a terabyte."""

from __future__ import annotations

import math

from ..base.units import GIB
from ..model.node import Node
from .mount_options import LONGEST_WAIT_SECONDS

SYSTEMD_DEFAULT_SECONDS = 90
_BYTES_A_MINUTE = 256 * GIB


def for_capacity(node: Node) -> int:
    """The seconds that the memory itself may need. In whole minutes, so that it seldom changes."""
    capacity = sum(region.size for region in node.regions)
    return min(60 * (capacity // _BYTES_A_MINUTE), LONGEST_WAIT_SECONDS)


def by_default(node: Node) -> int:
    """Never less than the site lets systemd wait for any device, since the option in fstab overrides that."""
    seconds = max(SYSTEMD_DEFAULT_SECONDS + for_capacity(node), math.ceil(node.host.device_wait or 0))
    return min(seconds, LONGEST_WAIT_SECONDS)
