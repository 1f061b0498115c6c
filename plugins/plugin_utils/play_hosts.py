"""Which hosts a play has come to. Under `serial`, the hosts of later batches have no results yet."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any, Mapping, NamedTuple

from ansible import constants

from ..module_utils.base.atomic import replace_file


class PlayHosts(NamedTuple):
    run: str  # the same for every batch of one play
    reached: list[str]
    not_reached: list[str]
    removed: set[str]  # by Ansible, after a failure or `meta: end_host`


def play_hosts(play_id: str, task_vars: Mapping[str, Any]) -> PlayHosts:
    everyone = [str(host) for host in task_vars["ansible_play_hosts_all"]]
    removed = set(everyone).difference(task_vars["ansible_play_hosts"])
    run = hashlib.sha256(play_id.encode()).hexdigest()[:16]
    # Ansible keeps no list of earlier batches. All its workers share this directory, and it is gone after the run.
    note = Path(constants.DEFAULT_LOCAL_TMP) / f"daxready-reached-{run}"
    earlier = json.loads(note.read_text()) if note.exists() else []
    reached = {*earlier, *map(str, task_vars["ansible_play_batch"]), *removed}
    replace_file(str(note), json.dumps(sorted(reached)).encode(), durable=False)
    return PlayHosts(
        run,
        reached=[host for host in everyone if host in reached],
        not_reached=[host for host in everyone if host not in reached],
        removed=removed,
    )
