"""The systemd timer that looks after a test when no playbook does. It is on the node only until all is cleared away."""

from __future__ import annotations

import os
import sys

from ...base.atomic import remove_file, replace_text
from ...base.commands import attempt, run
from ...base.files import read_text
from ...contracts.acceptance import VALIDATOR
from ...model.paths import UNIT_DIRECTORY

_TIMER, _SERVICE = "daxready-acceptance.timer", "daxready-acceptance.service"
# It looks as soon as the node has booted, before anybody mends a mount. Nothing waits for it, not even the boot's end.
# A trimmed system may have masked timers.target.
_TIMER_TEXT = """[Unit]
Description=Read and clear away the patterns of daxready's acceptance test

[Timer]
OnActiveSec=5s
AccuracySec=1s
OnUnitActiveSec=1h

[Install]
WantedBy=multi-user.target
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
    if has_systemd():
        replace_text(f"{UNIT_DIRECTORY}/{_TIMER}", _TIMER_TEXT)
        run(["systemctl", "--no-reload", "enable", _TIMER])
        # After the link, so that its sync takes the link to the disk too.
        replace_text(f"{UNIT_DIRECTORY}/{_SERVICE}", _SERVICE_TEXT.format(python=sys.executable, validator=VALIDATOR))
        run(["systemctl", "start", _TIMER])


def remove() -> None:
    paths = [path for path in (f"{UNIT_DIRECTORY}/{_TIMER}", f"{UNIT_DIRECTORY}/{_SERVICE}") if read_text(path)]
    if paths:
        attempt(["systemctl", "--no-reload", "disable", "--now", _TIMER])
    for path in paths:
        remove_file(path)
