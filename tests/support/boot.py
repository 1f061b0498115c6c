"""What mount and systemd make of fstab."""

from functools import lru_cache
from typing import NamedTuple

_FLAGS = {"ro", "rw", "noatime", "nodiratime", "relatime", "lazytime", "nodev", "nosuid", "noexec", "sync"}
_SHARED = {"dax", "discard", "nodiscard", "prjquota", "usrquota", "grpquota"}
_OF_FILESYSTEM = {
    "xfs": {"inode64", "largeio", "logbsize", "logbufs", "logdev", "allocsize", "noquota", "nouuid", "attr2"},
    "ext4": {"nodelalloc", "data", "errors", "commit", "nobarrier", "stripe"},
}
_NOT_FOR_THE_KERNEL = {"defaults", "auto", "noauto", "nofail", "_netdev"}


class Line(NamedTuple):
    source: str
    path: str
    filesystem: str
    options: tuple = ("defaults",)

    def __str__(self):
        return f"{self.source} {self.path} {self.filesystem} {','.join(self.options)} 0 0"

    @property
    def is_of_a_file(self):
        return "bind" in self.options or self.filesystem == "swap"

    def values_of(self, key):
        return [option.partition("=")[2] for option in self.options if option.startswith(f"{key}=")]


@lru_cache(maxsize=256)
def parse_fstab(text):
    rows = [row.split() for row in text.splitlines() if row.strip() and not row.startswith("#")]
    return tuple(Line(row[0], row[1], row[2], tuple(row[3].split(","))) for row in rows)


def kernel_options(options):
    return [option for option in options if option not in _NOT_FOR_THE_KERNEL and not option.startswith("x-")]


def rejected_options(filesystem, options):
    known = _FLAGS | _SHARED | _OF_FILESYSTEM.get(filesystem, set())
    return [option for option in kernel_options(options) if option.partition("=")[0] not in known]


def how_it_stops_a_boot(line, can_be_mounted):
    """None if the boot gets past the line."""
    if "noauto" in line.options:
        return None
    is_required = "nofail" not in line.options or bool(line.values_of("x-systemd.required-by"))
    is_awaited = is_required or "local-fs.target" in line.values_of("x-systemd.before")
    comes_after = line.values_of("x-systemd.requires") + line.values_of("x-systemd.after")
    # An ordinary service starts after local-fs.target.
    if is_awaited and any(unit.endswith(".service") for unit in comes_after):
        return "an ordering cycle"
    if can_be_mounted:
        return None
    if is_awaited and line.values_of("x-systemd.device-timeout")[-1:] in (["0"], ["infinity"]):
        return "an endless wait"
    return "emergency mode" if is_required else None
