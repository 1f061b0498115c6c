"""Runs in a guest: kills the holder of daxready's lock once it has written 48 MiB to a device of persistent memory."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

SECTORS = 48 << 11


def sectors_written():
    """By inode, because a device that is enabled again counts from zero."""
    written = {}
    for counts in Path("/sys/block").glob("pmem*/stat"):
        with suppress(OSError):  # the device comes and goes
            written[counts.parent.stat().st_ino] = int(counts.read_text().split()[6])
    return written


os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(50))  # or the zeroing would be over before its turn came
before, deadline = sectors_written(), time.monotonic() + 400
while all(now - before.get(device, 0) < SECTORS for device, now in sectors_written().items()):
    assert time.monotonic() < deadline, "nothing was zeroed"
    time.sleep(0.05)
inode = os.stat("/run/daxready.lock").st_ino
(holder,) = [line.split() for line in Path("/proc/locks").read_text().splitlines() if f":{inode} " in line]
os.kill(int(holder[4]), signal.SIGKILL)
