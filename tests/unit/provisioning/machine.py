"""A node in memory, behind the adapters' interfaces, so that the real planner and performer run against it.

It keeps what makes the real thing dangerous: media outlive labels, ndctl checks sizes and not users,
and every command has points at which it can be killed.
"""

import itertools
import uuid
from dataclasses import dataclass, field
from types import SimpleNamespace

from ansible_collections.daxready.pmem.plugins.module_utils.adapters import blocks, fstab, host, reader, udev
from ansible_collections.daxready.pmem.plugins.module_utils.apply import performer, storage
from ansible_collections.daxready.pmem.plugins.module_utils.apply.stage import run_stage
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.commands import reading
from ansible_collections.daxready.pmem.plugins.module_utils.layout.variables import parse
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import (
    Host,
    Module,
    Mount,
    MountPoint,
    Namespace,
    Node,
    Ownership,
    Region,
    Signature,
    Volume,
)
from ansible_collections.daxready.pmem.plugins.module_utils.model.record import Record
from ansible_collections.daxready.pmem.plugins.module_utils.planner.node_plan import make_plan
from ansible_collections.daxready.pmem.plugins.module_utils.planner.plan import STAGES

MIB, GIB = 1 << 20, 1 << 30
INFO_BLOCK = 4096
ROOT_LINE = "UUID=0a / ext4 defaults 0 1\n"


class Killed(BaseException):
    pass


@dataclass
class Label:
    dev: str
    start: int
    size: int
    name: str = ""
    uuid: object = None
    enabled: bool = True
    force_raw: bool = False
    users: tuple = ()


@dataclass
class Bank:
    """A region, its labels and its media (offset -> what was written there)."""

    picture: Region
    labels: list = field(default_factory=list)
    media: dict = field(default_factory=dict)
    visible: bool = True


class Machine:
    def __init__(self, *regions, memory=256 * GIB, kernel="6.1.0"):
        self.host = Host("n1", kernel, "boot", "debian", memory, memory, None, frozenset(host.TOOLS))
        self.serial = itertools.count(1)
        self.banks = []
        self.fstab, self.rules, self.links, self.record = ROOT_LINE, "", {}, Record()
        self.mounts, self.busy, self.owners, self.sealed, self.occupied = [], {}, {}, set(), set()
        self.operations, self.kill_at = 0, None
        self.listing_order = list
        for region in regions or ({}, {}):
            self.add_region(**region)

    def add_region(self, size=64 * GIB, ways=1, labels="present", **fields):
        number = len(self.banks)
        picture = Region(
            dev=f"region{9 - number}",
            size=size,
            available=0,
            align=16 * MIB * (ways if ways in (3, 6) else 1),
            iset_id=100 + number,
            address=(number + 1) << 42,
            numa_node=number,
            socket=number,
            modules=tuple(f"nmem{number}{way}" for way in range(ways)),
            labels=labels,
        )._replace(**fields)
        self.banks.append(Bank(picture, [] if labels == "present" else [Label(f"namespace{number}.0", 0, size)]))

    # What an operator does.

    def layout(self, teardown=False, **variables):
        return parse({f"pmem_{name}": value for name, value in variables.items()})._replace(teardown=teardown)

    def plan(self, **variables):
        layout = self.layout(**variables)
        return make_plan(self.read(layout), layout)

    def provision(self, **variables):
        """Like the playbook: a plan, then each stage. Returns the refusals."""
        layout = self.layout(**variables)
        plan = make_plan(self.read(layout), layout)
        for stage in STAGES:
            if plan.of_stage(stage):
                _, plan = run_stage(stage, layout, lambda: self.read(layout), self._perform)
        return plan.refusals

    def _perform(self, node, steps):
        performer.Performer(node, lambda action: None, lambda warning: None, {}).perform_all(steps)

    def by_hand(self, region, size=None, mode="fsdax", name="", filesystem=None, mount=None, line=None):
        picture = self.banks[region].picture
        shape = (None, None) if mode == "sector" else ("dev", 2 * MIB)
        if mode == "raw":
            made = self.namespace(self.banks[region].labels[0].dev)
        else:
            made = self.create_namespace(picture, name, size or picture.size, mode, *shape)
        if filesystem:
            self.make(filesystem, made.device, self.new_uuid())
        if line:
            self.fstab += f"{made.device} {mount} {filesystem} {line} 0 0\n"
        if mount:
            self.mount(made.device, SimpleNamespace(path=mount, filesystem=filesystem, options=("noatime", "dax")))
        self.plant(made.dev)
        return self.namespace(made.dev)

    def plant(self, which):
        """Data in the middle of a namespace, where a sample falls."""
        bank, label = self.locate(which)
        start, usable = self.data_area(bank, label)
        bank.media[start + usable // 2 // blocks.SAMPLE * blocks.SAMPLE] = f"planted {next(self.serial)}"

    def planted(self):
        return {what for bank in self.banks for what in bank.media.values() if str(what).startswith("planted")}

    def reboot(self):
        self.mounts.clear()
        for bank in self.banks:
            bank.picture = bank.picture._replace(enabled=True)
            for label in bank.labels:
                label.enabled, label.force_raw = True, False
        self.replay(())
        for line in self.read(self.layout(namespaces=[])).fstab:
            signature = line.device and self.namespace(line.device).volumes[0].signature
            if signature and signature.type == line.filesystem and not signature.unfinished:
                self.mount(line.device, line)

    def reinstall(self):
        self.fstab, self.rules, self.links, self.record = ROOT_LINE, "", {}, Record()
        self.mounts.clear()
        self.sealed.clear()

    def state(self):
        """Everything that two equivalent runs agree on."""
        node = self.read(self.layout(namespaces=[]))
        return (
            sorted(
                (r.socket, n.name, n.mode, n.size, n.map, n.align, n.enabled, [m.path for m in n.mounts])
                for r in node.regions
                for n in r.namespaces
            ),
            sorted((line.path, line.filesystem, line.options, bool(line.device)) for line in node.fstab),
            sorted(self.links),
            sorted(self.owners.get(mount.source, ()) for mount in self.mounts),
        )

    # The picture.

    def new_uuid(self):
        return str(uuid.UUID(int=next(self.serial) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % (1 << 128)))

    def locate(self, which):
        which = which.rpartition("/")[2]
        return next((bank, label) for bank in self.banks for label in bank.labels if which in (label.dev, label.name))

    def info(self, bank, label):
        block = bank.media.get(label.start + INFO_BLOCK)
        return block if isinstance(block, dict) and label.enabled and not label.force_raw else {"mode": "raw"}

    def data_area(self, bank, label):
        info = self.info(bank, label)
        if info["mode"] in ("raw", "sector"):
            return (label.start, label.size) if info["mode"] == "raw" else (label.start + 8192, label.size - 2 * MIB)
        unit = max(info["align"], 2 * MIB)
        metadata = -(-(8192 + (label.size // 64 if info["map"] == "dev" else 0)) // unit) * unit
        return label.start + metadata, label.size - metadata

    def namespace(self, which):
        bank, label = self.locate(which)
        info, (start, usable) = self.info(bank, label), self.data_area(bank, label)
        device = f"/dev/{label.dev}" if label.enabled else None
        volumes = ()
        if device and info["mode"] != "devdax":
            first = bank.media.get(start)
            signature = first if isinstance(first, Signature) else None
            touched = [at - start for at in bank.media if start <= at < start + usable and not signature]
            samples = blocks.sample_offsets(usable) if touched else ()
            written = tuple(s for s in samples if any(s <= at < s + blocks.SAMPLE for at in touched))
            mounts = tuple(mount for mount in self.mounts if mount.source == device)
            busy = tuple(user for mount in mounts for user in self.busy.get(mount.path, ()))
            volumes = (Volume(device, usable, 0, "", True, signature, written, mounts, busy),)
        return Namespace(
            *(label.dev, info["mode"], label.size, usable, label.name, label.uuid, info.get("uuid"), label.start),
            map=info.get("map"),
            align=info.get("align"),
            enabled=label.enabled,
            device=device,
            ownership=self.owners.get(device, Ownership(0, 0, 0o600)),
            volumes=volumes,
            users=label.users,
            data_offset=start - label.start if info["mode"] != "sector" else 0,
        )

    def read_topology(self):
        regions = [
            bank.picture._replace(
                available=bank.picture.size - sum(label.size for label in bank.labels),
                namespaces=tuple(self.namespace(label.dev) for label in self.listing_order(bank.labels))
                if bank.picture.enabled
                else (),
            )
            for bank in self.listing_order(self.banks)
            if bank.visible
        ]
        return tuple(Module(dev) for region in regions for dev in region.modules), tuple(regions)

    def read(self, layout):
        modules, regions = self.read_topology()
        volumes = [volume for region in regions for namespace in region.namespaces for volume in namespace.volumes]
        devices = {f"UUID={v.signature.uuid}": v.device for v in volumes if v.signature}
        devices.update((volume.device, volume.device) for volume in volumes)
        lines = tuple(line._replace(device=devices.get(line.source)) for line in fstab.parse(self.fstab))
        rules = udev.parse(self.rules)
        node = Node(self.host, modules, regions, {}, tuple(self.mounts), lines, rules, dict(self.links), self.record)
        return reading.with_surroundings(node, layout)

    def read_mount_point(self, path):
        mounted = [mount.source for mount in self.mounts if mount.path == path]
        kind = "occupied" if mounted or path in self.occupied else "absent"
        return MountPoint(path, kind, self.owners.get(mounted[0], Ownership(0, 0, 0o755)) if mounted else None)

    # The adapters. Each call of tick() is a moment at which the run can die.

    def tick(self):
        self.operations += 1
        if self.kill_at is not None and self.operations >= self.kill_at:
            raise Killed

    def install(self, monkeypatch):
        for name in ("ndctl", "sysfs", "blocks", "mkfs", "state"):
            monkeypatch.setattr(storage, name, self)
        for name in ("fstab", "mounts", "state", "udev", "os"):
            monkeypatch.setattr(performer, name, self)
        monkeypatch.setattr(storage, "Usage", lambda table: None)
        monkeypatch.setattr(storage, "mounts", SimpleNamespace(read=tuple))
        monkeypatch.setattr(reader, "read_topology", self.read_topology)
        monkeypatch.setattr(reader, "with_contents", lambda namespace, *_: self.namespace(namespace.dev))
        monkeypatch.setattr(reading, "host", self)
        return self

    def user_ids(self, names):
        return {name: 1000 for name in names if name == "app"}

    group_ids = user_ids

    def bank_of(self, region):
        return next(bank for bank in self.banks if bank.picture.dev == region.dev)

    def initialise_labels(self, regions):
        for change in ({"enabled": False}, {"labels": "present"}, {"enabled": True}):
            for bank in map(self.bank_of, regions):
                self.tick()
                bank.picture = bank.picture._replace(**change)
                if "labels" in change:
                    bank.labels = [label for label in bank.labels if label.uuid]

    def create_namespace(self, region, name, size, mode, page_map, align):
        bank = self.bank_of(region)
        if bank.picture.labels != "present":
            assert size == region.size
            return self.convert_namespace(bank.labels[0], mode, page_map, align)
        assert size >= 16 * MIB and size % region.align == 0 and size % (len(region.modules) * (align or 4096)) == 0
        assert len(name) < 64
        ends = sorted({0, *(label.start + label.size for label in bank.labels)})
        clear = [at for at in ends if all(at + size <= n.start or n.start + n.size <= at for n in bank.labels)]
        assert clear[0] + size <= region.size, "ndctl would find no room"
        self.tick()
        label = Label(f"namespace{region.dev[6:]}.{next(self.serial)}", clear[0], size, name, self.new_uuid(), False)
        bank.labels.append(label)
        return self.convert_namespace(label, mode, page_map, align)

    def convert_namespace(self, namespace, mode, page_map, align):
        bank, label = self.locate(namespace.dev)
        self.tick()
        label.enabled = False
        self.tick()
        bank.media[label.start + INFO_BLOCK] = {"mode": mode, "map": page_map, "align": align, "uuid": self.new_uuid()}
        if page_map == "dev":
            bank.media.update({label.start + 8192 + label.size // 256 * part: "page structures" for part in range(4)})
        self.enable_namespace(label.dev)
        assert self.data_area(bank, label)[1] >= (align or 4096), "the metadata would leave no room"
        return self.namespace(label.dev)

    def _set(self, dev, **changes):
        self.tick()
        vars(self.locate(dev)[1]).update(changes)

    def enable_namespace(self, dev):
        self._set(dev, enabled=True)

    def disable_namespace(self, dev):
        if self.namespace(dev).mounts:
            raise NodeError(f"{dev} is mounted")
        self._set(dev, enabled=False)
        self.links = {name: device for name, device in self.links.items() if device != f"/dev/{dev}"}

    def rename_namespace(self, dev, name):
        assert not self.locate(dev)[1].enabled
        self._set(dev, name=name)

    def force_raw(self, dev, forced):
        self._set(dev, force_raw=forced)

    def destroy_namespace(self, dev):
        self.disable_namespace(dev)
        bank, label = self.locate(dev)
        bank.media.pop(label.start + INFO_BLOCK, None)
        self.tick()
        bank.labels.remove(label)

    def raw_device(self, dev):
        return f"/dev/{dev}"

    def complete_namespace(self, namespace, _address):
        return namespace

    def zero_ranges(self, device, ranges):
        bank, label = self.locate(device)
        start, usable = self.data_area(bank, label)
        assert not self.namespace(device).mounts and all(offset + length <= usable for offset, length in ranges)
        for part in (ranges[:1], ranges[1:]):
            self.tick()
            for at in [at for at in bank.media if any(0 <= at - start - offset < length for offset, length in part)]:
                del bank.media[at]

    def make(self, filesystem, device, filesystem_uuid):
        bank, label = self.locate(device)
        start, usable = self.data_area(bank, label)
        assert filesystem != "xfs" or (usable >= 520 * MIB and not isinstance(bank.media.get(start), Signature))
        signature = Signature(filesystem, filesystem_uuid, True, stripe_unit=2 * MIB if filesystem == "xfs" else None)
        self.tick()
        bank.media[start + blocks.SAMPLE] = "metadata"
        if filesystem == "xfs":
            bank.media[start] = signature._replace(unfinished=True)
            bank.media[start + usable // 4 // (2 * MIB) * 2 * MIB] = signature  # a spare superblock
        self.tick()
        bank.media[start] = signature
        self.owners.pop(device, None)

    def read_record(self):
        return self.record

    def update_record(self, change):
        self.tick()
        self.record = change(self.record)

    def write_line(self, name, line):
        self.tick()
        self.fstab = fstab.with_line(self.fstab, name, line)

    def write_rule(self, name, rule):
        self.tick()
        self.rules = udev.with_rule(self.rules, name, rule)

    def tell_systemd(self):
        self.tick()

    def replay(self, _devices):
        self.tick()
        self.links = {}
        for rule, region in itertools.product(udev.parse(self.rules), self.read_topology()[1]):
            for namespace in region.namespaces:
                if rule.uuid == (namespace.info_uuid or namespace.label_uuid):
                    self.links[rule.name] = namespace.device
                    self.owners[namespace.device] = Ownership(rule.uid or 0, rule.gid or 0, rule.permissions or 0o600)

    def is_mounted(self, path):
        return any(mount.path == path for mount in self.mounts)

    def seal_mount_point(self, path):
        self.tick()
        self.sealed.add(path)
        return True

    def release_mount_point(self, path):
        self.tick()
        self.sealed.discard(path)

    def mount(self, device, line):
        self.tick()
        signature = self.namespace(device).volumes[0].signature
        assert signature.type == line.filesystem and not signature.unfinished
        self.mounts.append(Mount(line.path, line.filesystem, line.options, device))

    def unmount(self, path):
        self.tick()
        assert not self.busy.get(path)
        self.mounts = [mount for mount in self.mounts if mount.path != path]

    def _own(self, path, **changes):
        self.tick()
        (device,) = (mount.source for mount in self.mounts if mount.path == path)
        self.owners[device] = self.read_mount_point(path).ownership._replace(
            **{k: v for k, v in changes.items() if v != -1}
        )

    def chown(self, path, uid, gid):
        self._own(path, uid=uid, gid=gid)

    def chmod(self, path, permissions):
        self._own(path, permissions=permissions)
