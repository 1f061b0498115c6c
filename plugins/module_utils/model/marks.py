"""The mark that stands for a name on the media, where no label holds the name (safety rule 10).

It has the region's index and a checksum of the name. It is in the UUID of the info block if daxready made that, or else
in the label of the filesystem.
"""

from __future__ import annotations

import re

from .identity import digest, stamp_in
from .node import Namespace

_SALT = b"daxready name "  # part of the on-media format: never change it
_NO_INDEX = 255
_LABEL = re.compile(r"pmem-([0-9a-f]{6})")  # XFS takes 12 characters


def mark_for(name: str, index: int) -> bytes:
    return bytes([min(index, _NO_INDEX)]) + digest(_SALT + name.encode())[:2]


def as_label(mark: bytes) -> str:
    return f"pmem-{mark.hex()}"


def in_label(label: str | None) -> bytes | None:
    found = _LABEL.fullmatch(label or "")
    return bytes.fromhex(found[1]) if found else None


def in_uuid(namespace: Namespace) -> bytes | None:
    return stamp_in(namespace.uuid) if namespace.uuid and not namespace.label_uuid else None


def mark_of(namespace: Namespace) -> bytes | None:
    """The filesystem's counts first, because only that one can follow a new name."""
    if namespace.name:
        return None
    labelled = (in_label(volume.signature.label) for volume in namespace.volumes if volume.signature)
    return next(filter(None, labelled), None) or in_uuid(namespace)


def is_marked_as(namespace: Namespace, name: str) -> bool:
    mark = mark_of(namespace)
    return mark is not None and mark == mark_for(name, mark[0])


def marked_index(namespace: Namespace) -> int | None:
    mark = mark_of(namespace)
    return None if mark is None or mark[0] == _NO_INDEX else mark[0]
