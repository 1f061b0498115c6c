"""What daxready remembers about a node between runs. Losing it loses no data: it only makes runs more careful."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple

NOTHING_DECLARED: Mapping[str, Any] = {"pmem_namespaces": []}


class KnownRegion(NamedTuple):
    key: str
    position: int  # the {index} of names and mounts
    socket: int | None
    names: tuple[str, ...] = ()

    @property
    def module_ids(self) -> list[str]:
        """Empty unless the key is a Region.origin."""
        modules, at, _offset = self.key.partition("@")
        return modules.split("+") if at else []


class Applied(NamedTuple):
    """What daxready last applied to a namespace, or adopted from it. A key that is left out keeps this value."""

    name: str
    namespace: str  # identity.lasting_id
    filesystem: str  # its type; none for a namespace that is an application's
    filesystem_uuid: str | None = None
    mount: str | None = None
    dax: bool | None = None
    mount_options: tuple[str, ...] = ()  # as last declared
    adopted_options: tuple[str, ...] = ()  # those of the mount that daxready took over
    uid: int | None = None  # this and the next two: of an application's device
    gid: int | None = None
    permissions: int | None = None
    certify: bool = False  # the filesystems that the application mounts are measured
    movable: bool | None = None  # None unless it is system RAM


class Record(NamedTuple):
    declared: Mapping[str, Any] | None = None  # the pmem_* variables that describe the layout
    regions: tuple[KnownRegion, ...] = ()
    adopted: Mapping[str, str] = {}  # declared name -> UUID, where the label doesn't carry the name
    # Notes on unfinished work, until a run ends. None of them is evidence that a device holds no data.
    formatting: tuple[str, ...] = ()  # namespaces (by UUID) and label areas (by region key) begun and not seen to end
    removing: Mapping[str, str] = {}  # identity.lasting_id -> the consent under which a run set out to remove it
    reformatting: Mapping[str, str] = {}  # likewise, to format it
    created: tuple[str, ...] = ()  # the UUIDs of the namespaces that daxready set out to make
    unzeroed: tuple[str, ...] = ()  # likewise, until each is zeroed or in service; this note outlasts the run
    renewed: tuple[str, ...] = ()  # by key, the empty regions that a goal has just made; their bytes are nobody's
    applied: tuple[Applied, ...] = ()
    is_torn_down: bool = False  # nothing is declared because of teardown.yml, and not by the operator

    @property
    def has_unfinished_work(self) -> bool:
        return bool(self.formatting or self.removing or self.reformatting or self.created)


class Watch(NamedTuple):
    """Evidence about one namespace. A mark is the kernel's count of writes to it, at the time of the evidence."""

    uuid: str | None
    device: str
    counting_was_on: bool
    made_mark: str | None = None  # when daxready had made it, or had last written to it
    read_mark: str | None = None  # when daxready began to read it
    zero_until: int = 0
    apart_from_mkfs: str | None = None  # as in FullRead
    zeroed_until: int = 0  # by daxready's own writes
