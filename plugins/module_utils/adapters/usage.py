"""Who uses a namespace. ndctl doesn't look: it destroys a device that is open or mapped."""

from __future__ import annotations

import os
import stat
from collections import defaultdict
from typing import Iterator

from ..base.escaping import unescape
from ..base.files import list_directory, read_attribute
from ..model.node import Mount, Namespace, Volume
from . import blocks, mounts


def _number(device: int) -> str:
    return f"{os.major(device)}:{os.minor(device)}"


def _device_key(status: os.stat_result) -> str | None:
    kind = "block" if stat.S_ISBLK(status.st_mode) else "char" if stat.S_ISCHR(status.st_mode) else None
    return kind and f"{kind} {_number(status.st_rdev)}"


def _stat(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None


class Usage:
    """One pass over processes, loop devices, swap and other mount namespaces."""

    def __init__(self, mount_table: tuple[Mount, ...]) -> None:
        self._mounts = mount_table
        self._of_device: dict[str, set[str]] = defaultdict(set)
        self._of_filesystem: dict[str, set[str]] = defaultdict(set)
        self._mount_namespaces = {self._mount_namespace("self")}
        for pid in list_directory("/proc"):
            if pid.isdigit() and int(pid) != os.getpid():
                self._scan_process(pid)
        for loop in list_directory("/sys/block"):
            backing = read_attribute(f"/sys/block/{loop}/loop/backing_file") if loop.startswith("loop") else None
            if backing:
                self._note(backing, f"loop device /dev/{loop}")
        for swap in (read_attribute("/proc/swaps") or "").splitlines()[1:]:
            self._note(unescape(swap.split()[0]), "swap")

    def add_to(self, namespace: Namespace) -> Namespace:
        users = {"the kernel, as system RAM"} if namespace.system_ram else set()
        for device in {namespace.device, *(volume.device for volume in namespace.volumes)}:
            status = _stat(device) if device else None
            users |= self._of_device.get((status and _device_key(status)) or "", set())
        for volume in namespace.volumes:
            users.update(self._holders(volume))
        if not users and not namespace.mounts and namespace.volumes and blocks.is_claimed(namespace.volumes[0].device):
            users.add("the kernel (a lazy unmount, or a mount that no process can see)")
        volumes = tuple(volume._replace(mount_users=self._mount_users(volume)) for volume in namespace.volumes)
        return namespace._replace(users=tuple(sorted(users)), volumes=volumes)

    def _holders(self, volume: Volume) -> Iterator[str]:
        for holder in list_directory(f"{blocks.BLOCK_DEVICES}/{os.path.basename(volume.device)}/holders"):
            yield f"{holder} ({read_attribute(f'{blocks.BLOCK_DEVICES}/{holder}/dm/name') or 'stacked on it'})"
        if not volume.mounts:
            yield from self._of_filesystem.get(volume.device_number, ())

    def _mount_users(self, volume: Volume) -> tuple[str, ...]:
        if not volume.mounts:
            return ()
        users = set(self._of_filesystem.get(volume.device_number, ()))
        for own in volume.mounts:
            later = self._mounts[self._mounts.index(own) + 1 :]
            users.update(f"the mount at {other.path}" for other in later if f"{other.path}/".startswith(f"{own.path}/"))
        users.update(f"the second mount at {mount.path}" for mount in volume.mounts[1:])
        return tuple(sorted(users))

    def _note(self, path: str, user: str) -> None:
        status = _stat(path)
        if status:
            key = _device_key(status)
            (self._of_device[key] if key else self._of_filesystem[_number(status.st_dev)]).add(user)

    def _scan_process(self, pid: str) -> None:
        maps = read_attribute(f"/proc/{pid}/maps")
        if not maps and len(list_directory(f"/proc/{pid}/task")) < 2:  # a kernel thread, or gone
            return
        command = read_attribute(f"/proc/{pid}/comm")
        user = f"process {pid} ({command})"
        # A process whose first thread has ended shows its files only under the others.
        home = f"/proc/{pid}" if maps else f"/proc/{max(list_directory(f'/proc/{pid}/task') or [pid], key=pid.__ne__)}"
        if command not in ("(udev-worker)", "systemd-udevd"):  # it opens every new device for a moment
            for link in ("cwd", "root", *(f"fd/{fd}" for fd in list_directory(f"{home}/fd"))):
                self._note(f"{home}/{link}", user)
        self._scan_mappings(home, maps or read_attribute(f"{home}/maps") or "", user)
        self._scan_mounts(home[len("/proc/") :], user)

    def _scan_mappings(self, home: str, maps: str, user: str) -> None:
        files = {
            (fields[3], fields[4]): fields for fields in (line.split(None, 5) for line in maps.split("\n") if line)
        }
        for (device, inode), fields in files.items():
            if inode != "0":
                self._of_filesystem[":".join(str(int(part, 16)) for part in device.split(":"))].add(user)
                if "/dev/" in fields[-1] or "dax" in fields[-1]:
                    span = "-".join(f"{int(address, 16):x}" for address in fields[0].split("-"))
                    self._note(f"{home}/map_files/{span}", user)

    def _scan_mounts(self, pid: str, user: str) -> None:
        """A container's mount outlives ours; a service's copy, which follows ours, doesn't count."""
        namespace = self._mount_namespace(pid)
        if namespace in self._mount_namespaces:
            return
        self._mount_namespaces.add(namespace)
        ours = {(mount.device_number, mount.path) for mount in self._mounts}
        for line in (read_attribute(f"/proc/{pid}/mountinfo") or "").split("\n"):
            for mount in mounts.parse(line):
                follows = " master:" in line or " shared:" in line
                if not follows or (mount.device_number, mount.path) not in ours:
                    self._of_filesystem[mount.device_number].add(f"{user}, through its own mount at {mount.path}")

    @staticmethod
    def _mount_namespace(pid: str) -> int | None:
        status = _stat(f"/proc/{pid}/ns/mnt")
        return status.st_ino if status else None
