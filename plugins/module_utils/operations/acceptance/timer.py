"""The systemd timer that looks after a test when no playbook does. It is on the node only until all is cleared away."""

from __future__ import annotations

import os

from ...adapters.boot import jobs
from ...base.commands import run
from ...model.paths import VALIDATOR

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
_SERVICE_TEXT = f"""[Unit]
Description=Read and clear away the patterns of daxready's acceptance test

[Service]
Type=simple
RuntimeMaxSec=50min
ExecStart={VALIDATOR} --acceptance=tidy
"""


def has_systemd() -> bool:
    return os.path.isdir("/run/systemd/system")


def install() -> None:
    if has_systemd():
        jobs.install_units({_TIMER: _TIMER_TEXT, _SERVICE: _SERVICE_TEXT})
        run(["systemctl", "start", _TIMER])


def remove() -> None:
    jobs.remove_units(_TIMER, _SERVICE)
