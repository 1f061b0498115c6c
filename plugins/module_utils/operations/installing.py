"""Installs the program under the names that an operator calls."""

from __future__ import annotations

import os
from typing import NamedTuple

from ..adapters.host import program
from ..model.paths import BENCH, VALIDATOR

STATUS_LINKS = ("/usr/sbin/pmem-status", "/usr/bin/pmem-status")  # on Debian, only root has sbin in PATH


class Installation(NamedTuple):
    changed: bool = False
    warnings: tuple[str, ...] = ()


def install(check_mode: bool = False) -> Installation:
    """Unless it is check mode, the caller holds the node's lock."""
    outdated = [path for path in (VALIDATOR, BENCH) if not program.is_current(path, is_compiled=True)]
    for path in () if check_mode else outdated:
        program.install(path)
    linked = link_status(check_mode)
    return linked._replace(changed=linked.changed or bool(outdated))


def link_status(check_mode: bool = False) -> Installation:
    """Another program's file is left alone."""
    changed, warnings = False, []
    for link in STATUS_LINKS:
        try:
            if not os.path.lexists(link):
                if not check_mode:
                    os.symlink(VALIDATOR, link)
                changed = True
            elif os.path.realpath(link) != os.path.realpath(VALIDATOR):
                warnings.append(
                    f"{link} already exists and daxready didn't make it, so pmem-status was not installed there."
                )
        except OSError as error:
            warnings.append(f"{link} can't be installed: {error.strerror}.")
    return Installation(changed, tuple(warnings))
