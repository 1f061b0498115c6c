"""Whether this is a virtual machine. A hypervisor can hide its CPU flag, so the firmware's names count too."""

from __future__ import annotations

import os
import re

from ...base.files import read_attribute

DMI = "/sys/class/dmi/id"
CPUINFO = "/proc/cpuinfo"
XEN = "/sys/hypervisor/type"
QEMU_FIRMWARE = "/sys/bus/acpi/devices/QEMU0002:00"  # there whatever the firmware's names are set to
_NAMES = ("sys_vendor", "product_name", "board_vendor", "bios_vendor")
# Not Microsoft, Amazon, Google or Oracle: their names are on real servers too.
_VIRTUAL = re.compile(
    r"(?im)^(QEMU|KVM|Bochs|SeaBIOS|VMware|Xen|innotek|VirtualBox|Parallels|BHYVE|Cloud Hypervisor|KubeVirt"
    r"|OpenStack|oVirt|RHEV|Virtual Machine|HVM domU)\b"
)


def read() -> str | None:
    """The vendor; None on real hardware."""
    names = [read_attribute(f"{DMI}/{name}") or "" for name in _NAMES]
    if _VIRTUAL.search("\n".join(names)) or re.search(r"(?m)^flags.* hypervisor\b", read_attribute(CPUINFO) or ""):
        return names[0] or "unknown"
    return "QEMU" if os.path.exists(QEMU_FIRMWARE) else read_attribute(XEN) or None
