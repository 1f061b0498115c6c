#!/usr/bin/python3
"""Installed in a guest under a tool's name: runs the real tool, and trips the run while the tool is at work.

/run/trip says how: `kill` ends the tool and daxready's module; `freeze` stops the tool until /run/trip is removed.
"""

import glob
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

TOOL = os.path.basename(sys.argv[0])
REAL = {"ndctl": "/usr/bin/ndctl", "mkfs.xfs": "/sbin/mkfs.xfs"}[TOOL]
TRIP = Path("/run/trip")


def is_at_work():
    if TOOL == "mkfs.xfs":
        with open(sys.argv[-1], "rb", buffering=0) as device:
            os.posix_fadvise(device.fileno(), 0, 4096, os.POSIX_FADV_DONTNEED)
            return device.read(4) == b"XFSB"
    return any(
        Path(path, "alt_name").read_text().strip().endswith(".new") and int(Path(path, "size").read_text())
        for path in glob.glob("/sys/bus/nd/devices/namespace*")
        if os.path.exists(f"{path}/alt_name")
    )


def changes_the_media():
    if TOOL == "mkfs.xfs":  # daxready also rehearses it, with -N and on a file
        return "-N" not in sys.argv and sys.argv[-1].startswith("/dev/")
    return sys.argv[1] == "create-namespace"


if not TRIP.exists() or not changes_the_media():
    os.execv(REAL, [REAL, *sys.argv[1:]])

tool = subprocess.Popen([REAL, *sys.argv[1:]], close_fds=False)
# Let the tool run in short steps, so that it can't finish between two looks.
while tool.poll() is None:
    tool.send_signal(signal.SIGSTOP)
    if is_at_work():
        break
    tool.send_signal(signal.SIGCONT)
    time.sleep(0.002)
Path("/run/tripped").touch()
if TRIP.read_text().strip() == "kill":
    TRIP.unlink()
    tool.kill()
    os.kill(os.getppid(), signal.SIGKILL)
while TRIP.exists():
    time.sleep(0.2)
tool.send_signal(signal.SIGCONT)
sys.exit(tool.wait())
