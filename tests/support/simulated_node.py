"""A node around the simulated memory: its files, mounts, udev and boot. It knows nothing of daxready's logic."""

import errno
import re
from typing import NamedTuple

from support import boot, formats
from support.simulated_ram import SimulatedRam

FSTAB = "/etc/fstab"
RULES = "/etc/udev/rules.d/90-daxready.rules"
RECORD = "/var/lib/daxready/layout.json"
BOOT_SETTINGS = "/etc/daxready/boot.json"
BOOT_PROGRAM = "/usr/sbin/daxready-boot"
RAM_UNIT = "daxready-ram.service"
UNITS = "/etc/systemd/system"
ROOT_LINE = "UUID=0a / ext4 defaults 0 1\n"
OTHER_DISKS = {"UUID=0a": "/dev/sda", "UUID=0b": "/dev/sdb"}
_RULE = re.compile(
    r'ATTRS\{uuid\}=="(?P<uuid>[^"]+)", SYMLINK\+="daxready/(?P<name>[^"]+)"'
    r'(?:, OWNER="(?P<uid>\d+)")?(?:, GROUP="(?P<gid>\d+)")?(?:, MODE="(?P<mode>\d+)")?'
)


class Mounted(NamedTuple):
    path: str
    filesystem: str
    options: tuple
    source: str

    @property
    def dax(self):
        return "dax=always" in self.options


class SimulatedNode(SimulatedRam):
    run_boot_program = None  # a release's binding sets it: from the node and the arguments to an exit status

    def __init__(self, *regions, identity=0):
        self.boots = 0
        self.is_booting = self.was_shut_down_with_unit = False
        self._install_system()
        super().__init__(*regions, identity=identity)
        self.root_owners = {}  # filesystem UUID -> (uid, gid, permissions) of its root directory

    def _install_system(self):
        self.files = {FSTAB: ROOT_LINE}
        self.root_is_full = False
        self.directories, self.sealed, self.occupied = set(), set(), set()
        self.busy = {}  # mount point -> who keeps it busy
        self.loaded_rules, self.links, self.device_owners = "", {}, {}
        self.active_units = set()
        self.running_jobs = set()  # their PID files

    def fingerprint(self):
        """Differs after any change."""
        labels = [(n.dev, n.name, n.enabled, n.force_raw, n.is_raw, n.driver, n.zones) for n in self.all_labels()]
        labels.append((self.policy, self.demotion))
        regions = [(bank.picture, list(bank.media.runs), set(bank.bad)) for bank in self.banks]
        files = {path: text for path, text in self.files.items() if not path.startswith("/run/")}
        system = (files, self.links, self.device_owners, self.root_owners)
        return labels, regions, list(self.mounts), set(self.directories), set(self.sealed), [*map(dict, system)]

    # The root disk.

    @property
    def fstab(self):
        return self.files[FSTAB]

    @fstab.setter
    def fstab(self, text):
        self.files[FSTAB] = text

    def require_room(self, path):
        if self.root_is_full and not path.startswith("/run/"):
            self.failures += 1
            raise OSError(errno.ENOSPC, "No space left on device", path)

    def replace_file(self, path, text, mode=None, durable=True):
        """Atomically. None removes the file."""
        self.tick("write")
        if text is None:
            self.files.pop(path, None)
        else:
            self.require_room(path)
            self.files[path] = text
        self.tick("write")

    def make_directory(self, path):
        if path not in self.directories:
            self.tick("write")
            self.require_room(path)
            self.directories.add(path)

    def seal(self, path):
        self.tick("chattr")
        self.sealed.add(path)

    def remove_directory(self, path):
        self.tick("chattr")
        self.sealed.discard(path)
        self.directories.discard(path)

    # udev.

    def reload_rules(self):
        self.tick("udevadm")
        self.loaded_rules = self.files.get(RULES, "")
        self.devices_changed()
        self.tick("udevadm")

    def devices_changed(self):
        self.links, self.device_owners = {}, {}
        for rule in _RULE.finditer(self.loaded_rules):
            for label in self.visible_labels():
                if label.enabled and rule["uuid"] == (self.info(label).uuid or label.uuid):
                    self.links[rule["name"]] = label.device
                    owner = (int(rule["uid"] or 0), int(rule["gid"] or 0), int(rule["mode"] or "600", 8))
                    self.device_owners[label.device] = owner

    # systemd.

    def _enabling_link(self, unit):
        return f"{UNITS}/sysinit.target.wants/{unit}"

    def is_enabled(self, unit):
        return self._enabling_link(unit) in self.files

    def systemctl(self, verb, unit):
        self.tick("systemctl")
        if verb == "enable":
            self.replace_file(self._enabling_link(unit), "link")
        elif verb == "disable":
            self.replace_file(self._enabling_link(unit), None)
        elif verb == "start":
            self.active_units.add(unit)
        elif verb == "stop":
            self.active_units.discard(unit)

    def _run_unit(self, unit, setting):
        """Whether it succeeded."""
        command = re.search(rf"(?m)^{setting}(?:Post)?=-?{BOOT_PROGRAM} (.*)", self.files.get(f"{UNITS}/{unit}", ""))
        return bool(command) and BOOT_PROGRAM in self.files and self.run_boot_program(command[1].split()) == 0

    # Mounts.

    def mount_at(self, path):
        return next((mount for mount in reversed(self.mounts) if mount.path == path), None)

    def why_unmountable(self, label, line):
        superblock = self.superblock(label) if label.enabled else None
        if not superblock or superblock.type != line.filesystem or self.is_half_formatted(label):
            return "wrong fs type, or bad superblock"
        rejected = boot.rejected_options(line.filesystem, line.options)
        return f"unknown parameter {rejected[0]}" if rejected else None

    def mount(self, device, line):
        self.tick("mount")
        label = self.locate(device)[1]
        problem = self.why_unmountable(label, line)
        if problem or line.path not in self.directories:
            self.fail(f"mount: {line.path}: {problem or 'mount point does not exist'}")
        self.watcher.mounting(label, self.superblock(label))
        self.write(label, formats.journal_at(self.data_area(label)[1]), 512, "journal")
        # Where the device can't do DAX, the kernel mounts without it and exits with 0.
        dax = "dax=always" if self.info(label).mode == "fsdax" else "dax=never"
        asked = [dax if option in ("dax", "dax=always") else option for option in boot.kernel_options(line.options)]
        shown = [option for option in asked if option != "nodiscard"]
        self.mounts.append(Mounted(line.path, line.filesystem, ("rw", *shown), label.device))
        self.tick("mount")

    def unmount(self, path):
        self.tick("umount")
        if self.busy.get(path) or not self.mount_at(path):
            self.fail(f"umount: {path}: target is busy, or not mounted")
        self.mounts.remove(self.mount_at(path))
        self.tick("umount")

    def _filesystem_at(self, path):
        superblock = self.superblock(self.locate(self.mount_at(path).source)[1])
        return superblock and superblock.uuid

    def owner_of(self, path):
        default = (0, 0, 0o755)
        return self.root_owners.get(self._filesystem_at(path), default) if self.mount_at(path) else default

    def set_owner(self, path, uid=-1, gid=-1, permissions=-1):
        self.tick("chown")
        if not self.mount_at(path):
            self.fail(f"{path}: Operation not permitted")
        pairs = zip((uid, gid, permissions), self.owner_of(path))
        self.root_owners[self._filesystem_at(path)] = tuple(old if new == -1 else new for new, old in pairs)

    # Booting.

    def label_behind(self, source, labels=None):
        """The namespace that the source of an fstab line leads to, once every namespace is enabled."""
        for label in self.visible_labels() if labels is None else labels:
            superblock = self.superblock(label, self.stored_info(label))
            if source == label.device:
                return label
            if superblock and source in (f"UUID={superblock.uuid}", volume_in(superblock)):
                return label
        return None

    def _comes_up(self, line, labels, paths_up):
        if not all(self.label_behind(device, labels) for device in line.values_of("logdev")):
            return False
        if line.source in OTHER_DISKS:
            return True
        if line.is_of_a_file:
            return line.source.rpartition("/")[0] in paths_up
        label = self.label_behind(line.source, labels)
        if not label or line.source.startswith("/dev/vg"):
            return bool(label)
        info = self.stored_info(label)
        superblock = self.superblock(label, info)
        is_sound = superblock and self.byte_at(label, formats.IN_PROGRESS_AT, info) != formats.IN_PROGRESS
        is_accepted = not boot.rejected_options(line.filesystem, line.options)
        return bool(is_sound and superblock.type == line.filesystem and is_accepted)

    def next_boot(self, with_memory=True):
        """Each line of fstab, and whether it would come up."""
        labels = [label for bank in self.banks if bank.visible and with_memory for label in bank.labels]
        outcome, paths_up = {}, set()
        for line in sorted(boot.parse_fstab(self.fstab), key=lambda line: line.is_of_a_file):
            outcome[line] = "noauto" not in line.options and self._comes_up(line, labels, paths_up)
            if outcome[line]:
                paths_up.add(line.path)
        return outcome

    def is_passed_over(self, line):
        """A drop-in may give the mount unit the condition that a device doesn't exist."""
        unit = line.path.strip("/").replace("-", r"\x2d").replace("/", "-")
        texts = [text for path, text in self.files.items() if path.startswith(f"{UNITS}/{unit}.mount.d/")]
        absent = re.findall(r"(?m)^ConditionPathExists=!(.*)", "\n".join(texts))
        return any(self.label_behind(path.replace("/dev/disk/by-uuid/", "UUID=")) for path in absent)

    def reboot(self, is_clean=True):
        """Someone at the console sees the node past any line that stops its boot."""
        self.power_off(is_clean)
        self.power_on()
        self.start_units()

    def power_off(self, is_clean=True):
        is_stopped = is_clean and RAM_UNIT in self.active_units
        self.was_shut_down_with_unit = is_stopped and self._run_unit(RAM_UNIT, "ExecStop")
        self.active_units.clear()
        self.running_jobs.clear()
        self.forget_ram()
        self.boots += 1
        self.mounts.clear()
        self.busy.clear()
        self.files = {path: text for path, text in self.files.items() if not path.startswith("/run/")}
        self.directories = {path for path in self.directories if not path.startswith("/run/")}

    def power_on(self):
        self.is_booting = True
        for bank in self.banks:
            bank.picture = bank.picture._replace(enabled=True)
            for label in bank.labels:
                label.enabled, label.force_raw, label.users = False, False, ()
                self.enable_namespace(label.dev)
        self.reload_rules()
        for line, comes_up in self.next_boot().items():
            label = self.label_behind(line.source)
            is_wanted = comes_up and label and not self.is_passed_over(line) and not self.mount_at(line.path)
            if is_wanted and self.superblock(label).is_filesystem:
                self.directories.add(line.path)
                self.mount(label.device, line)

    def start_units(self):
        try:
            if self.is_enabled(RAM_UNIT) and self._run_unit(RAM_UNIT, "ExecStart"):
                self.active_units.add(RAM_UNIT)
        finally:
            self.is_booting = False

    def root_disk(self):
        """A backup, for restore_root_disk."""
        files = {path: text for path, text in self.files.items() if not path.startswith("/run/")}
        return files, set(self.directories), set(self.sealed)

    def restore_root_disk(self, backup):
        """With the power off."""
        self.files, self.directories, self.sealed = (part.copy() for part in backup)

    def reinstall(self):
        self._install_system()
        self.reboot()


def volume_in(superblock):
    """The logical volume on a physical volume of LVM."""
    return f"/dev/vg{superblock.uuid[:8]}/lv" if superblock.type == "LVM2_member" else None
