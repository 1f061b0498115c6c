"""What the operator declared, after checking. None means that the key was left out, and isn't enforced."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple

MAX_NAMESPACES = 1024
SYSTEM_RAM = "system-ram"  # a mode: to ndctl, such a namespace is a devdax


class Size(NamedTuple):
    amount: int  # bytes, or millionths of the region
    is_share: bool = False

    def of(self, region_size: int) -> int:
        return region_size * self.amount // 1_000_000 if self.is_share else self.amount


class Entry(NamedTuple):
    """One item of pmem_namespaces."""

    name: str
    mode: str | None = None
    size: Size | None = None
    per_region: int | None = None  # the key `count`
    sockets: tuple[int, ...] | None = None
    regions: tuple[int, ...] | None = None
    uuid: str | None = None
    map: str | None = None
    align: int | None = None
    filesystem: str | None = None  # xfs, ext4 or none
    mount: str | None = None
    default_mount: str = "/mnt/{name}"
    mount_options: tuple[str, ...] | None = None
    dax: bool | None = None
    owner: str | int | None = None
    group: str | int | None = None
    permissions: int | None = None
    certify: bool | None = None
    adopt: bool = False
    absent: bool = False
    movable: bool | None = None


class CxlEntry(NamedTuple):
    """One item of pmem_cxl_regions."""

    name: str
    type: str  # pmem or ram
    serials: tuple[int, ...]  # in the order of the interleave
    granularity: int | None = None
    mode: str | None = None  # of a ram region: system-ram or devdax
    movable: bool | None = None
    absent: bool = False


class PerSocket(NamedTuple):
    """A setting with one value for the node, or a value for each of some sockets."""

    everywhere: Any = None
    by_socket: Mapping[int, Any] = {}

    def on(self, socket: int) -> Any:
        return self.by_socket.get(socket, self.everywhere)


class Layout(NamedTuple):
    entries: tuple[Entry, ...] = ()
    region_mode: PerSocket = PerSocket()  # appdirect, appdirect_not_interleaved or existing
    memory_percent: PerSocket = PerSocket()
    reserved_percent: PerSocket = PerSocket()
    allow_destroy: tuple[str, ...] = ()  # names, lower-case UUIDs, socket:N, all
    wipe: str = "signatures"
    allow_reboot: str = "no"  # or yes, or deferred
    install_packages: bool = True
    lock_timeout: int = 300
    boot_wait: int | None = None  # seconds; left out, it grows with the node's capacity
    allow_clear_errors: tuple[str, ...] = ()  # words that each name one namespace
    allow_sanitize: tuple[str, ...] = ()  # inventory host names
    sanitize: str | None = None  # crypto or overwrite
    demotion: bool | None = None
    cxl_regions: tuple[CxlEntry, ...] | None = None
    teardown: bool = False
    on_controller: bool = False  # the node is the machine that Ansible runs on
    declared: Mapping[str, Any] = {}  # the variables that describe the layout, as given, for the node's record
