"""What the stand-in really does to a lab guest, through ndctl and sysfs."""

from __future__ import annotations

import glob
import json
import os
import subprocess
from typing import Any

from .commands import Labels
from .machine import Machine, Module

DRIVER = "/sys/bus/acpi/drivers/nfit"
ROOT_DEVICE = "ACPI0012:00"


def _ndctl(*words: str) -> str:
    return subprocess.run(["ndctl", *words], check=True, capture_output=True, text=True).stdout


def _listing() -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Each region with its module: QEMU never interleaves."""
    buses = json.loads(_ndctl("list", "-v", "--buses", "--dimms", "--regions", "--namespaces", "--idle") or "[]")
    return [
        (region, module)
        for bus in buses
        for region in bus.get("regions", ())
        for module in bus["dimms"]
        if module["dev"] == region["mappings"][0]["dimm"]
    ]


def _regions_of(modules: list[Module]) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    return [(region, module) for region, module in _listing() if any(module["id"] == m.uid for m in modules)]


def _iset_id(region: str) -> int:
    """ndctl leaves it out for a region without labels."""
    with open(f"/sys/bus/nd/devices/{region}/set_cookie") as cookie:
        return int(cookie.read(), 16)


def discover() -> Machine:
    modules = [
        Module(module["handle"], region["numa_node"], module["id"], region["size"], _iset_id(region["dev"]))
        for region, module in _listing()
    ]
    return Machine(sorted(modules, key=lambda module: module.handle))


class RealLabels(Labels):
    def have_namespaces(self, modules: list[Module]) -> bool:
        # The raw namespace of a region without labels has no UUID, and ipmctl doesn't see it.
        namespaces = [namespace for region, _ in _regions_of(modules) for namespace in region.get("namespaces", ())]
        return any(namespace.get("size") and "uuid" in namespace for namespace in namespaces)

    def wipe(self, modules: list[Module]) -> None:
        was_attached = _is_attached()
        _attach(True)
        for region, module in _regions_of(modules):
            _ndctl("disable-region", region["dev"])
            _ndctl("init-labels", "--force", "--label-version=1.2", module["dev"])
            _ndctl("enable-region", region["dev"])
        _attach(was_attached)


def map_regions(machine: Machine) -> None:
    """QEMU's tables are fixed, so the kernel is shown all of its regions or none."""
    subprocess.run(["modprobe", "nfit"], check=True)
    _attach(bool(machine.regions()))


def _is_attached() -> bool:
    return os.path.exists(f"{DRIVER}/{ROOT_DEVICE}")


def _attach(wanted: bool) -> None:
    if _is_attached() != wanted:
        with open(f"{DRIVER}/{'bind' if wanted else 'unbind'}", "w") as control:
            control.write(ROOT_DEVICE)
    for path in glob.glob("/sys/bus/nd/devices/ndbus*/wait_probe"):
        with open(path) as probing:
            probing.read()
