"""Made-up facts of two-socket nodes, for measuring and testing the fleet report without a fleet."""

from __future__ import annotations

import random
from typing import Any

GIB = 1 << 30
TIME = "2026-01-15T09:30:00Z"
_MOUNTS = ("/mnt/data0", "/mnt/data1")
_REGIONS = ("region0", "region1")
_PASSING: dict[str, tuple[tuple[str, ...], str, dict[str, Any]]] = {
    "layout": (("data0", "data1", "cache0", "cache1"), "As declared", {}),
    "page-cache-bypass": (_MOUNTS, "DAX; no page in the cache", {"dax": True, "map_sync": True, "cached_pages": 0}),
    "huge-pages": (_MOUNTS, "32 faults for 64 MiB", {"faults": 32, "bytes": 64 << 20}),
    "nt-store": (_MOUNTS, "Read back from the device", {"widths": ["sse2", "avx", "avx512"]}),
    "cpu-cache-bypass": (_MOUNTS, "Streamed lines read like flushed ones", {"cached_ns": 6, "streamed_ns": 305}),
    "health": (tuple(f"nmem{number}" for number in range(12)), "Healthy", {"spares_percent": 100, "celsius": 41}),
    "bad-blocks": (_REGIONS, "None", {}),
    "persistence": (_REGIONS, "The memory controller is flushed on power loss", {"domain": "memory_controller"}),
    "numa": (_REGIONS, "Has a local node", {}),
    "mount-options": (_MOUNTS, "As in the recipe", {}),
    "boot-entry": (_MOUNTS, "In fstab, by UUID", {}),
}
# A cause, and the check that finds it with its status, summary and remedy.
FAULTS = {
    "not-dax": (
        "page-cache-bypass",
        "fail",
        "Mounted without dax",
        "Run `umount /mnt/data0 && mount -o dax /mnt/data0`.",
    ),
    "no-stripe-unit": ("huge-pages", "fail", "16,384 faults for 64 MiB", "Run `xfs_io -c 'extsize 2m' /mnt/data0`."),
    "media-errors": ("bad-blocks", "fail", "8 bad blocks", "Restore the affected files from a backup."),
    "no-space": ("nt-store", "error", "No room for a scratch file", "Free 128 MiB in /mnt/data0."),
    "dirty-shutdown": ("health", "warn", "The last shutdown was dirty", "Verify the application's data."),
}
FAILURES = {
    "unreachable": "ssh: connect to host port 22: Connection timed out",
    "refused": "data0 is sector, and fsdax is declared.\nAdd data0 to pmem_allow_destroy to replace it.",
    "reboot-required": "The goal is written, and takes effect at the next boot.",
    "error": "ndctl did not answer within 120 s",
}


def certificate(host: str, *faults: str, memory: str = "real") -> dict[str, Any]:
    checks = [
        {"id": name, "target": target, "status": "pass", "summary": summary, "cause": None, "evidence": evidence}
        | {"remedy": None, "waived": False, "seconds": 0.05}
        for name, (targets, summary, evidence) in _PASSING.items()
        for target in targets
    ]
    for cause in faults:
        name, status, summary, remedy = FAULTS[cause]
        spoiled = next(check for check in checks if check["id"] == name)
        spoiled.update(status=status, summary=summary, cause=cause, remedy=remedy, evidence={"generated": True})
    statuses = {check["status"] for check in checks}
    return {
        "schema": 1,
        "host": host,
        "verdict": "failed" if "fail" in statuses else "incomplete" if "error" in statuses else "certified",
        "time": TIME,
        "seconds": 1.5,
        "options": {name: [] for name in ("targets", "only", "waive", "scratch")}
        | {"passive": False, "layout": None, "thresholds": {}, "timeout": 60},
        "versions": {"ndctl": "76.1", "ipmctl": None},
        "kernel": "6.1.0",
        "cpu": {"model": "Generated CPU", "emulated": False, "stores": ["sse2"], "flush": "clwb"},
        "memory": {"kind": memory, "note": "This node is generated."},
        "topology": {"modules": [], "regions": [_region(socket) for socket in (0, 1)]},
        "checks": checks,
    }


def facts(host: str, *troubles: str) -> dict[str, Any]:
    """The facts that the play leaves on a host with these FAULTS, or with one of FAILURES."""
    if troubles and troubles[0] in FAILURES:
        return {"pmem_certificate": None, "pmem_failure": {"state": troubles[0], "message": FAILURES[troubles[0]]}}
    issued = certificate(host, *troubles)
    failure = None if issued["verdict"] == "certified" else {"state": issued["verdict"], "message": "Not certified."}
    return {"pmem_certificate": issued, "pmem_failure": failure}


def fleet_facts(size: int) -> dict[str, dict[str, Any]]:
    """Every eighth node has something wrong."""
    troubles = random.Random(size).choices([*FAULTS, *FAILURES], k=size + 1)
    return {f"node{n}": facts(f"node{n}", *([] if n % 8 else [troubles[n]])) for n in range(1, size + 1)}


def _region(socket: int) -> dict[str, Any]:
    def namespace(index: int, name: str, mode: str, start: int, size: int, device: str) -> dict[str, Any]:
        return {
            "dev": f"namespace{socket}.{index}",
            "name": name,
            "uuid": None,
            "mode": mode,
            "start": start,
            "size": size,
            "usable": size,
            "align": 2 << 20,
            "device": device,
            "mounts": [f"/mnt/{name}"] if mode == "fsdax" else [],
        }

    return {
        "dev": f"region{socket}",
        "socket": socket,
        "numa_node": socket,
        "size": 756 * GIB,
        "available": 126 * GIB,
        "modules": [f"nmem{6 * socket + number}" for number in range(6)],
        "persistence_domain": "memory_controller",
        "namespaces": [
            namespace(0, f"data{socket}", "fsdax", 0, 378 * GIB, f"/dev/pmem{socket}"),
            namespace(1, f"cache{socket}", "devdax", 378 * GIB, 252 * GIB, f"/dev/dax{socket}.1"),
        ],
    }
