"""Mount options: who reads each one, and which of them the kernel lists without having been asked."""

from __future__ import annotations

import re
from typing import Iterable

# Every filesystem takes these, and the mount table shows them as they were given.
VISIBLE_FLAGS = ("ro", "nosuid", "nodev", "noexec")
_OF_EVERY_FILESYSTEM = (
    *VISIBLE_FLAGS,
    *("rw", "suid", "dev", "exec", "sync", "async", "dirsync", "lazytime", "nolazytime"),
    *("atime", "noatime", "diratime", "nodiratime", "relatime", "norelatime", "strictatime", "nostrictatime"),
)
_OF_USER_SPACE = ("defaults", "auto", "noauto", "nofail", "_netdev", "comment", "nouser")
_LISTED_BY_DEFAULT = (
    *("rw", "relatime", "seclabel", "idmapped"),
    *("attr2", "inode64", "logbufs=8", "logbsize=32k", "noquota"),  # XFS
    *("data=ordered", "barrier", "delalloc", "user_xattr", "acl", "block_validity"),  # ext4
    *("shutdown", "emergency_ro"),  # states, which can't be asked for
)
_FROM_SUPERBLOCK = ("sunit", "swidth", "stripe")


def split(joined: str) -> list[str]:
    """A comma between quotes, as in an SELinux context, belongs to its option."""
    return re.findall(r'(?:"[^"]*"|[^,])+', joined)


def name_of(option: str) -> str:
    return option.partition("=")[0]


def for_kernel(options: Iterable[str]) -> tuple[str, ...]:
    """Without those that only mount(8) and systemd read. Changing these needs no remount."""
    return tuple(o for o in options if name_of(o) not in _OF_USER_SPACE and not o.lower().startswith("x-"))


def for_filesystem(options: Iterable[str]) -> tuple[str, ...]:
    """Those that a filesystem may reject."""
    return tuple(option for option in for_kernel(options) if option not in _OF_EVERY_FILESYSTEM)


def chosen(listed: Iterable[str]) -> tuple[str, ...]:
    """Of what the mount table lists, the options that somebody asked for."""
    return tuple(o for o in listed if o not in _LISTED_BY_DEFAULT and name_of(o) not in _FROM_SUPERBLOCK)


def overrides(option: str, other: str) -> bool:
    """Whether two options set the same thing."""
    names = {name_of(option), name_of(other)}
    shorter = min(names, key=len)
    return len(names) == 1 or names in ({shorter, f"no{shorter}"}, {"ro", "rw"})
