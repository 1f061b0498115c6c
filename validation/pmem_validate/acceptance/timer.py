"""The systemd timer that looks after a test when no playbook does. It is on the node only until all is cleared away."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from ....plugins.module_utils.base.atomic import replace_text
from ....plugins.module_utils.base.commands import attempt, run
from ....plugins.module_utils.base.errors import NodeError
from ....plugins.module_utils.contracts.acceptance import VALIDATOR

_UNITS = "/etc/systemd/system"
_TIMER, _SERVICE = "daxready-acceptance.timer", "daxready-acceptance.service"
_WANTS = "multi-user.target.wants"  # a trimmed system may have masked timers.target
# It looks as soon as the node has booted, before anybody mends a mount. Nothing waits for it, not even the boot's end.
_TIMER_TEXT = """[Unit]
Description=Read and clear away the patterns of daxready's acceptance test

[Timer]
OnActiveSec=5s
AccuracySec=1s
OnUnitActiveSec=1h
"""
_SERVICE_TEXT = """[Unit]
Description=Read and clear away the patterns of daxready's acceptance test

[Service]
Type=simple
RuntimeMaxSec=50min
ExecStart="{python}" -I -S {validator} --acceptance=tidy
"""


def has_systemd() -> bool:
    return os.path.isdir("/run/systemd/system")


def install() -> None:
    if not has_systemd():
        return
    try:
        os.makedirs(f"{_UNITS}/{_WANTS}", exist_ok=True)
        with suppress(FileExistsError):
            os.symlink(f"../{_TIMER}", f"{_UNITS}/{_WANTS}/{_TIMER}")
        # After the link, so that their syncs take it to the disk too.
        replace_text(f"{_UNITS}/{_SERVICE}", _SERVICE_TEXT.format(python=sys.executable, validator=VALIDATOR))
        replace_text(f"{_UNITS}/{_TIMER}", _TIMER_TEXT)
    except OSError as error:
        raise NodeError(f"{_UNITS}/{_TIMER} can't be written: {error.strerror}") from error
    run(["systemctl", "start", _TIMER])


def remove() -> None:
    paths = [f"{_UNITS}/{name}" for name in (f"{_WANTS}/{_TIMER}", _TIMER, _SERVICE)]
    if not any(map(os.path.lexists, paths)):
        return
    attempt(["systemctl", "stop", _TIMER])
    for path in paths:
        with suppress(FileNotFoundError):
            os.unlink(path)
