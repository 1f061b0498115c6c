"""Whether SELinux lets confined programs use a mount: they may not touch a file that has no label."""

from __future__ import annotations

import os
from contextlib import suppress
from itertools import islice
from typing import Iterator

from ....plugins.module_utils.adapters.mounts import selinux
from ....plugins.module_utils.base.quoting import for_shell
from ....plugins.module_utils.contracts.checks import Result, Status
from ....plugins.module_utils.model.node import Mount, Node
from ..probe import explain

_MOST_ENTRIES = 1000


def problems(mount: Mount, node: Node) -> Iterator[Result]:
    if node.host.selinux == "off":
        return
    remedy = (
        f"Run `restorecon -R {for_shell(mount.path)}`. "
        "If it says that there is no default label, first add a rule for the path with semanage fcontext."
    )
    try:
        is_unlabelled = selinux.is_unlabelled(mount.path)
    except OSError as error:
        yield explain(f"read the SELinux label of {mount.path}", error.errno, mount.path).result
        return
    if is_unlabelled:
        status: Status = "fail" if node.host.selinux == "enforcing" else "warn"
        summary = f"it has no SELinux label, and SELinux is {node.host.selinux}"
        yield Result(status, "selinux-unlabelled", summary, remedy)
        return
    inside = _first_unlabelled_in(mount.path)
    if inside:
        yield Result("warn", "selinux-unlabelled", f"{inside} has no SELinux label", remedy)


def _first_unlabelled_in(path: str) -> str | None:
    """Only the top directory's own entries: a walk through terabytes would take hours."""
    with suppress(OSError), os.scandir(path) as entries:
        for entry in islice(entries, _MOST_ENTRIES):
            with suppress(OSError):  # it has gone meanwhile
                if selinux.is_unlabelled(entry.path):
                    return entry.path
    return None
