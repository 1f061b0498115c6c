"""pmem-status is pmem-validate, started under another name. So installing it takes only links."""

from __future__ import annotations

import os

from ..contracts.acceptance import VALIDATOR

LINKS = ("/usr/sbin/pmem-status", "/usr/bin/pmem-status")  # on Debian, only root has sbin in PATH


def install(check_mode: bool = False) -> tuple[bool, list[str]]:
    """Returns whether a link was missing and has been made, and warnings. Another program's file is left alone."""
    changed, warnings = False, []
    for link in LINKS:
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
    return changed, warnings
