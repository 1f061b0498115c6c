"""daxready's own work at boot: the stored wishes, and a systemd unit for each job."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from ...base.atomic import remove_file, replace_text
from ...base.commands import attempt, run
from ...base.errors import NodeError
from ...base.files import read_text
from ...base.json_text import parse_json
from ...contracts.boot import from_json, ram_from_json, to_json
from ...model.boot import BOOT_JOBS, RAM_RULES, Boot, BootJob, RamWishes, unit_name
from ...model.paths import BOOT_PROGRAM, BOOT_WISHES, UNIT_DIRECTORY
from ..memory import taken_back

_WANTED_BY = "sysinit.target"
# Wanted and never required, and with a time limit: a job that fails or hangs only delays the boot (safety rule 6).
_UNIT = """\
# Written by daxready, which undoes any change. See {wishes}.
[Unit]
Description={description}
DefaultDependencies=no
After=systemd-modules-load.service systemd-udev-trigger.service systemd-remount-fs.service
{ordering}
Conflicts=shutdown.target
Before=shutdown.target

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart={program} {job} --wait {wait}
ExecStopPost=-{program} {job} --stop
TimeoutStartSec={limit}
TimeoutStopSec=60

[Install]
WantedBy={wanted_by}
"""
_DESCRIPTIONS = {"cxl": "Assemble daxready's CXL regions", "ram": "Bring daxready's system RAM online"}
_ORDERINGS = {
    "cxl": "Wants=local-fs-pre.target\nBefore=local-fs-pre.target",
    "ram": f"After={unit_name('cxl')}\nBefore=basic.target",
}


def read() -> Boot:
    wishes = read_wishes()
    waits = {job: _wait_if_ready(job) for job in BOOT_JOBS if job in wishes}
    ready: dict[str, int] = {job: wait for job, wait in waits.items() if wait is not None}
    return Boot(wishes, ready, read_ram())


def read_ram() -> RamWishes:
    """What the next boot will do."""
    return taken_back.applied_to(read_ram_as_stored())


def read_ram_as_stored() -> RamWishes:
    return ram_from_json(read_wishes().get("ram"))


def read_wishes() -> dict[str, Any]:
    text = read_text(BOOT_WISHES)
    try:
        return from_json(parse_json(text)) if text else {}
    except ValueError as error:
        raise NodeError(f"{BOOT_WISHES} can't be read: {error}. Correct it, or restore it from a backup") from error


def write_wishes(job: BootJob, wishes: Any) -> None:
    """None removes the job's wishes."""
    before = read_wishes()
    after = {name: stored for name, stored in {**before, job: wishes}.items() if stored is not None}
    if after == before:
        return
    if after:
        replace_text(BOOT_WISHES, json.dumps(to_json(after), indent=2) + "\n")
    else:
        remove_file(BOOT_WISHES)


def render_unit(job: BootJob, wait: int) -> str:
    return _UNIT.format(
        wishes=BOOT_WISHES,
        description=_DESCRIPTIONS[job],
        ordering=_ORDERINGS[job],
        program=BOOT_PROGRAM,
        job=job,
        wait=wait,
        limit=2 * wait + 120,  # adding memory takes about as long as waiting for it
        wanted_by=_WANTED_BY,
    )


def _unit_path(job: BootJob) -> str:
    return f"{UNIT_DIRECTORY}/{unit_name(job)}"


def _wait_if_ready(job: BootJob) -> int | None:
    text = read_text(_unit_path(job))
    wait = re.search(r" --wait (\d{1,6})$", text, re.MULTILINE)
    if not wait or text != render_unit(job, int(wait[1])) or (job == "ram" and read_text(RAM_RULES) != taken_back.RULE):
        return None
    is_enabled = os.path.exists(f"{UNIT_DIRECTORY}/{_WANTED_BY}.wants/{unit_name(job)}")
    return int(wait[1]) if is_enabled and os.access(BOOT_PROGRAM, os.X_OK) else None


def install_unit(job: BootJob, wait: int) -> None:
    if _wait_if_ready(job) != wait:
        if job == "ram":
            replace_text(RAM_RULES, taken_back.RULE)
            run(["udevadm", "control", "--reload"])
        attempt(["systemctl", "--no-reload", "unmask", unit_name(job)])
        replace_text(_unit_path(job), render_unit(job, wait))
        run(["systemctl", "enable", unit_name(job)])


def start_unit(job: BootJob) -> None:
    """So that systemd runs its ExecStopPost at the next shutdown. Not waited for: the job waits for the node's lock."""
    attempt(["systemctl", "--no-block", "start", unit_name(job)])


def remove_unit(job: BootJob) -> None:
    if job == "ram" and read_text(RAM_RULES):
        remove_file(RAM_RULES)
    if os.path.exists(_unit_path(job)):
        attempt(["systemctl", "--no-block", "stop", unit_name(job)])
        run(["systemctl", "--no-reload", "disable", unit_name(job)])
        attempt(["systemctl", "reset-failed", unit_name(job)])
        remove_file(_unit_path(job))
        attempt(["systemctl", "daemon-reload"])
