"""Which hosts a play has come to. Under `serial`, the hosts of later batches have no results yet."""

from __future__ import annotations

import hashlib
from typing import Any, Mapping, NamedTuple

from . import run_notes


class PlayHosts(NamedTuple):
    run: str  # the same for every batch of one play
    batch: list[str]
    reached: list[str]
    not_reached: list[str]
    removed: set[str]  # by Ansible, after a failure or `meta: end_host`


def play_hosts(play_id: str, task_vars: Mapping[str, Any]) -> PlayHosts:
    everyone = [str(host) for host in task_vars["ansible_play_hosts_all"]]
    removed = set(everyone).difference(task_vars["ansible_play_hosts"])
    run = hashlib.sha256(play_id.encode()).hexdigest()[:16]
    batch = [str(host) for host in task_vars["ansible_play_batch"]]
    reached = {*run_notes.read(f"reached-{run}", []), *batch, *removed}  # Ansible keeps no list of earlier batches
    run_notes.write(f"reached-{run}", sorted(reached))
    return PlayHosts(
        run,
        batch,
        reached=[host for host in everyone if host in reached],
        not_reached=[host for host in everyone if host not in reached],
        removed=removed,
    )
