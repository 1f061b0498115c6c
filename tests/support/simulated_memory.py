"""Persistent memory, and the tools that change it. It knows nothing of daxready.

It keeps what makes the real thing dangerous: media outlive labels, ndctl checks sizes and not users,
and a command can fail or be killed before, during and after its effect.
"""

import pickle
import uuid
from dataclasses import dataclass, field
from typing import NamedTuple

from support import formats
from support.formats import GIB, MIB, RAW, SECTOR, InfoBlock, Superblock
from support.media import Media


class Killed(BaseException):
    pass


class CommandFailed(Exception):
    pass


class Picture(NamedTuple):
    """What the kernel says of a region."""

    dev: str
    size: int
    align: int
    iset_id: object
    address: int
    numa_node: object
    socket: object
    modules: tuple
    labels: str  # present, uninitialised or unsupported
    enabled: bool = True
    read_only: bool = False


@dataclass(eq=False)
class Label:
    """A namespace. In a region without labels it is the kernel's own, and has no name and no UUID."""

    dev: str
    start: int
    size: int
    name: str = ""
    uuid: object = None
    enabled: bool = True
    force_raw: bool = False
    came_up_raw: object = None  # set if force_raw has changed since, which the kernel reads only as it enables
    users: tuple = ()  # who has the device open
    # Each time the namespace is enabled it gets a new device, for which the kernel doesn't count writes until asked.
    incarnation: int = 0
    is_counting: bool = False
    writes: int = 0
    files: dict = field(default_factory=dict)  # at the top of its filesystem, by name
    formatted_at: int = 0
    # Of a devdax: its driver, and as system RAM the zone of each memory block, or None while that is offline.
    driver: object = "device_dax"
    zones: tuple = ()
    has_been_online: bool = False
    is_pinned: bool = False

    @property
    def is_raw(self):
        return self.force_raw if self.came_up_raw is None else self.came_up_raw

    @property
    def is_online(self):
        return any(self.zones)

    @property
    def device(self):
        return f"/dev/{self.dev}"


@dataclass(eq=False)
class Bank:
    """A region, its labels and its media."""

    picture: Picture
    labels: list = field(default_factory=list)
    media: Media = field(default_factory=Media)
    visible: bool = True
    bare: InfoBlock = RAW  # how a namespace without an info block shows
    bad: set = field(default_factory=set)  # the offsets of sectors that have a media error

    def write(self, start, length, content):
        """Writing a whole sector clears its error. Returns what was overwritten."""
        self.bad.difference_update([at for at in self.bad if start <= at <= start + length - SECTOR])
        return self.media.write(start, length, content)


class Unwatched:
    """Is told of each change just before it happens."""

    def creating(self, label, info): ...
    def changing(self, verb, label): ...
    def formatting(self, label, superblock): ...
    def mounting(self, label, superblock): ...
    def overwriting(self, label, runs): ...
    def becoming_ram(self, label): ...
    def leaving_ram(self, label): ...
    def scratching(self, label, restores): ...


class SimulatedMemory:
    def __init__(self, *regions, identity=0):
        self.identity, self.serial = identity, identity << 20
        self.banks, self.mounts = [], []
        self.damaged_filesystems = set()  # superblocks, until somebody runs xfs_repair or e2fsck
        self.can_count_writes = True
        self.runs_read_as = {}  # bytes that a program was given for some runs
        self.listing_order = list  # ndctl lists things in no order
        self.watcher = Unwatched()
        self.clear_faults()
        for region in regions or ({}, {}):
            self.add_region(**region)

    def add_region(self, size=64 * GIB, ways=1, labels="present", virtio=False, **fields):
        number = len(self.banks)
        picture = Picture(
            dev=f"region{9 - number}",
            size=size,
            align=16 * MIB * (ways if ways in (3, 6) else 1),
            iset_id=100 + number + 1000 * self.identity,
            address=(number + 1) << 42,
            numa_node=number,
            socket=number,
            modules=tuple(f"nmem{number}{way}" for way in range(ways)),
            labels=labels,
        )
        bank = Bank(picture._replace(**fields))
        if virtio:
            bank.picture = bank.picture._replace(labels="unsupported", modules=(), iset_id=None)
            bank.bare = InfoBlock("fsdax", "mem")
        if bank.picture.labels != "present":
            bank.labels.append(Label(f"namespace{9 - number}.0", 0, size))
        self.banks.append(bank)

    def move_to_front(self, bank):
        """With the power off. The regions that it passes move up in the address space, and by one socket."""
        for other in self.banks:
            if other.picture.address < bank.picture.address:
                place = (other.picture.address >> 42) + 1
                other.picture = other.picture._replace(address=place << 42, numa_node=place - 1, socket=place - 1)
        bank.picture = bank.picture._replace(address=1 << 42, numa_node=0, socket=0)

    def renumber(self):
        """With the power off. Each region gets the next one's number, and so does each namespace within its region."""
        regions = [bank.picture.dev for bank in self.banks]
        for bank, dev in zip(self.banks, [*regions[1:], *regions[:1]]):
            bank.picture = bank.picture._replace(dev=dev)
            numbers = [label.dev.partition(".")[2] for label in bank.labels]
            for label, number in zip(bank.labels, [*numbers[1:], *numbers[:1]]):
                label.dev = f"namespace{dev[6:]}.{number}"

    def pickled(self):
        """A copy that nobody watches."""
        watcher, self.watcher = self.watcher, Unwatched()
        try:
            return pickle.dumps(self)
        finally:
            self.watcher = watcher

    def new_serial(self):
        self.serial += 1
        return self.serial

    def new_uuid(self):
        return str(uuid.UUID(int=self.new_serial() * 0x9E3779B97F4A7C15F39CC0605CEDC835 % (1 << 128), version=4))

    def clear_faults(self):
        self.operations, self.failures, self.tools_run, self.looks = 0, 0, [], []
        self.kill_at = self.fail_at = self.fail_look_at = self.broken_tool = None

    def tick(self, tool):
        """A moment at which the run can die, or the command fail."""
        self.operations += 1
        self.tools_run.append(tool)
        self.require_alive()
        if self.operations == self.fail_at or tool == self.broken_tool:
            self.fail(f"{tool}: Input/output error")

    def require_alive(self):
        """A killed program runs none of its clean-up code."""
        if self.kill_at is not None and self.operations >= self.kill_at:
            raise Killed

    def look(self, tool):
        """Like tick, for a command that only reads. Dying here is no different from dying at the next tick."""
        self.looks.append(tool)
        if len(self.looks) == self.fail_look_at or tool == self.broken_tool:
            self.fail(f"{tool}: Input/output error")

    def fail(self, message):
        self.failures += 1
        raise CommandFailed(message)

    # Looking.

    def all_labels(self):
        return [label for bank in self.banks for label in bank.labels]

    def visible_labels(self):
        return [label for bank in self.banks if bank.visible and bank.picture.enabled for label in bank.labels]

    def locate(self, which):
        """The bank and the label for a namespace's name, kernel name or device."""
        which = which.rpartition("/")[2]
        for bank in self.banks:
            for label in bank.labels:
                if which in (label.dev, label.name):
                    return bank, label
        raise CommandFailed(f"{which}: No such device")

    def bank_of(self, label):
        return next(bank for bank in self.banks if label in bank.labels)

    def bank_named(self, dev):
        return next(bank for bank in self.banks if bank.picture.dev == dev)

    def stored_info(self, label):
        """The mode that the namespace has whenever it is enabled in the ordinary way."""
        bank = self.bank_of(label)
        block = bank.media.at(label.start + formats.INFO_BLOCK_AT)
        return block if isinstance(block, InfoBlock) and block.parent == label.uuid else bank.bare

    def info(self, label):
        return self.stored_info(label) if label.enabled and not label.is_raw else RAW

    def data_area(self, label, info=None):
        """Where in the region the device starts, and its size."""
        offset, usable = formats.data_area(label.size, info or self.info(label))
        return label.start + offset, usable

    def contents(self, label, info=None):
        """The runs that aren't zero, with offsets into the device."""
        start, usable = self.data_area(label, info)
        runs = self.bank_of(label).media.within(start, start + usable)
        return [run._replace(start=run.start - start, end=run.end - start) for run in runs]

    def byte_at(self, label, offset, info=None):
        return self.bank_of(label).media.at(self.data_area(label, info)[0] + offset)

    def superblock(self, label, info=None):
        info = info or self.info(label)
        first = self.byte_at(label, 0, info)
        return first if isinstance(first, Superblock) and info.mode != "devdax" else None

    def is_half_formatted(self, label):
        return self.byte_at(label, formats.IN_PROGRESS_AT) == formats.IN_PROGRESS

    def mounts_of(self, label):
        return [mount for mount in self.mounts if mount.source == label.device]

    def room_for(self, bank, size):
        """The lowest offset at which a namespace fits; None if there is none."""
        for start in sorted({0, *(label.start + label.size for label in bank.labels)}):
            is_clear = all(start + size <= other.start or other.start + other.size <= start for other in bank.labels)
            if is_clear and start + size <= bank.picture.size:
                return start
        return None

    # Writing.

    def write(self, label, offset, length, content):
        """At an offset into the device, as it shows now."""
        start, usable = self.data_area(label)
        assert offset >= 0 and offset + length <= usable, "a write past the end of the device"
        label.writes += label.is_counting
        self._write_beneath(label, start + offset, length, content)

    def spoil(self, label, offset, in_metadata=False):
        """A media error in the sector at an offset into the device."""
        self.bank_of(label).bad.add(self.data_area(label)[0] + offset // SECTOR * SECTOR)
        if in_metadata and self.superblock(label):
            self.damaged_filesystems.add(self.superblock(label))

    def has_errors(self, label):
        return any(label.start <= at < label.start + label.size for at in self.bank_of(label).bad)

    def bad_sectors(self, label):
        """As offsets into the device."""
        start, usable = self.data_area(label)
        return sorted(at - start for at in self.bank_of(label).bad if start <= at < start + usable)

    def _write_beneath(self, label, start, length, content):
        overwritten = self.bank_of(label).write(start, length, content)
        if overwritten:
            self.watcher.overwriting(label, overwritten)

    def _require_unmounted(self, label):
        if self.mounts_of(label) or label.is_online:
            self.fail(f"{label.dev}: Device or resource busy")

    def _open_exclusively(self, device):
        label = self.locate(device)[1]
        if label not in self.visible_labels() or not label.enabled or self.info(label).mode == "devdax":
            self.fail(f"{device}: No such block device")
        self._require_unmounted(label)
        return label

    def zero_ranges(self, device, ranges):
        ranges = list(ranges)
        self.tick("erase")
        label = self._open_exclusively(device)
        self.watcher.changing("erase", label)
        start, usable = self.data_area(label)
        bank = self.bank_of(label)
        label.writes += label.is_counting
        for part in (ranges[:1], ranges[1:]):
            for offset, length in part:
                assert offset >= 0 and offset + length <= usable, "an erase past the end of the device"
                overwritten = bank.write(start + offset, length, None)
                if overwritten:
                    self.watcher.overwriting(label, overwritten)
            self.tick("erase")

    def make_filesystem(self, filesystem, device, filesystem_uuid, reflink=False):
        self.tick("mkfs")
        label = self._open_exclusively(device)
        usable = self.data_area(label)[1]
        if filesystem == "xfs" and (usable < formats.SMALLEST_XFS or self.superblock(label)):
            self.fail(f"mkfs.xfs: {device} is too small, or appears to contain an existing filesystem")
        superblock = Superblock(filesystem, filesystem_uuid, reflink)
        self.watcher.formatting(label, superblock)
        label.files, label.formatted_at = {}, self.new_serial()
        for half in formats.mkfs_writes(superblock, usable):
            for offset, length, content in half:
                self.write(label, offset, length, content)
            self.tick("mkfs")

    # ndctl.

    def set_region_enabled(self, bank, enabled):
        self.tick("ndctl")
        if not enabled:
            for label in bank.labels:
                self._require_unmounted(label)
            for label in bank.labels:
                self.watcher.changing("disable", label)
        elif not bank.picture.enabled:
            for label in bank.labels:
                label.enabled, label.force_raw = False, False
                self._probe(label)
        bank.picture = bank.picture._replace(enabled=enabled)
        self.devices_changed()
        self.tick("ndctl")

    def write_label_index(self, bank):
        self.tick("ndctl")
        assert not bank.picture.enabled and bank.picture.labels != "unsupported"
        if bank.picture.labels == "uninitialised":
            for label in bank.labels:
                self.watcher.changing("remove", label)
            bank.picture, bank.labels = bank.picture._replace(labels="present"), []
        self.tick("ndctl")

    def zero_labels(self, bank):
        self.tick("ndctl")
        if bank.picture.enabled or bank.picture.labels == "unsupported":
            self.fail(f"{bank.picture.dev}: Device or resource busy, or no label area")
        if bank.picture.labels == "present":
            for label in bank.labels:
                self.watcher.changing("remove", label)
            bank.picture = bank.picture._replace(labels="uninitialised")
            bank.labels = [Label(f"namespace{bank.picture.dev[6:]}.0", 0, bank.picture.size)]
        self.tick("ndctl")

    def create_label(self, bank, name, size, mode, page_map, align, label_uuid=None):
        picture = bank.picture
        assert picture.labels == "present" and len(name) < 64
        assert size >= 16 * MIB and size % picture.align == 0 and size % (len(picture.modules) * (align or 4096)) == 0
        self.tick("ndctl")
        start = self.room_for(bank, size)
        if start is None or not picture.enabled or not bank.visible:
            self.fail("ndctl: No space left on device")
        dev = f"namespace{picture.dev[6:]}.{self.new_serial()}"
        label = Label(dev, start, size, name, label_uuid or self.new_uuid(), enabled=False)
        info = InfoBlock(mode, page_map, align, self.new_uuid(), label.uuid)
        bank.labels.append(label)
        self.watcher.creating(label, info)
        return self._set_mode(label, info)

    def convert_label(self, label, mode, page_map, align):
        self.disable_namespace(label.dev)
        self.watcher.changing("convert", label)
        self._zero_info_block(label)
        return self._set_mode(label, InfoBlock(mode, page_map, align, self.new_uuid(), label.uuid))

    def _set_mode(self, label, info):
        self.tick("ndctl")
        if info.mode != "raw":
            assert formats.data_area(label.size, info)[1] >= (info.align or 4096), "the metadata would leave no room"
            self._write_beneath(label, label.start + formats.INFO_BLOCK_AT, 4096, info)
        if info.mode == "sector":
            end = label.start + label.size
            self._write_beneath(label, end - formats.SECTOR_MAP, formats.SECTOR_MAP, "sector map")
        self.enable_namespace(label.dev)
        return label

    def _zero_info_block(self, label):
        if self.stored_info(label).uuid:
            self._write_beneath(label, label.start + formats.INFO_BLOCK_AT, 4096, None)

    def enable_namespace(self, dev):
        self.tick("ndctl")
        bank, label = self.locate(dev)
        if not bank.picture.enabled:
            self.fail(f"{dev}: its region is disabled")
        if not label.enabled:
            self._probe(label)
        self.devices_changed()
        self.tick("ndctl")

    def _probe(self, label):
        label.enabled, label.is_counting, label.writes = True, False, 0
        label.driver, label.zones, label.came_up_raw = "device_dax", (), None
        label.incarnation += 1
        if self.info(label).map == "dev":
            self._write_beneath(label, label.start + formats.INFO_BLOCK_END, label.size // 64, "page structures")

    def disable_namespace(self, dev):
        self.tick("ndctl")
        label = self.locate(dev)[1]
        self._require_unmounted(label)
        self.watcher.changing("disable", label)
        label.enabled, label.users, label.driver, label.zones = False, (), None, ()
        self.devices_changed()
        self.tick("ndctl")

    def destroy_namespace(self, dev):
        self.disable_namespace(dev)
        bank, label = self.locate(dev)
        self.watcher.changing("erase", label)
        self._zero_info_block(label)
        self.tick("ndctl")
        if label.uuid:
            self.watcher.changing("remove", label)
            bank.labels.remove(label)
        self.tick("ndctl")

    def rename_namespace(self, dev, name):
        self.tick("sysfs")
        label = self.locate(dev)[1]
        if label.enabled or not label.uuid:
            self.fail(f"{dev}: Device or resource busy")
        self.watcher.changing("rename", label)
        label.name = name
        self.tick("sysfs")

    def force_raw(self, dev, forced):
        self.tick("sysfs")
        label = self.locate(dev)[1]
        label.came_up_raw, label.force_raw = label.is_raw, forced

    def devices_changed(self):
        """For whatever follows the kernel's events."""
