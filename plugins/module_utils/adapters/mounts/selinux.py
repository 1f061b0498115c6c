"""SELinux: whether it is on, and the labels of files. Confined programs may not use a file that has none."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Literal

from ...base.commands import run
from ...base.files import read_attribute

ENFORCE = "/sys/fs/selinux/enforce"
ATTRIBUTE = "security.selinux"
_NO_LABEL = ("unlabeled_t", "file_t")  # the types that policies show for a file without a valid label


def mode() -> Literal["off", "permissive", "enforcing"]:
    enforce = read_attribute(ENFORCE)
    if enforce is None:
        return "off"
    return "permissive" if enforce == "0" else "enforcing"


def label_of(path: str) -> str:
    return os.fsdecode(os.getxattr(path, ATTRIBUTE, follow_symlinks=False).rstrip(b"\0"))


def is_unlabelled(path: str) -> bool:
    """As the policy sees it. Raises OSError."""
    return any(part in _NO_LABEL for part in label_of(path).split(":"))


def lacks_label(path: str) -> bool:
    """Unlike is_unlabelled, not for a stored label that today's policy doesn't know: its module may come later."""
    try:
        return is_unlabelled(path) and ATTRIBUTE not in os.listxattr(path, follow_symlinks=False)
    except OSError:
        return False


def label_new_filesystem(path: str) -> None:
    """Labels what mkfs leaves in the filesystem at `path`, and replaces no label."""
    # The top directory comes last: a killed run is finished by the next only while that has no label.
    lost_and_found = os.path.join(path, "lost+found")
    around = os.path.dirname(path)
    for directory in (lost_and_found, path):
        if lacks_label(directory):
            with suppress(FileExistsError):
                label = os.fsencode(_label_for(directory, around)) + b"\0"
                os.setxattr(directory, ATTRIBUTE, label, os.XATTR_CREATE, follow_symlinks=False)


def _label_for(directory: str, around: str) -> str:
    """The policy's. Where it has none, as for /mnt/a/b, the one that a new directory there would inherit."""
    label = run(["matchpathcon", "-n", directory]).strip()
    return label_of(around) if label == "<<none>>" else label
