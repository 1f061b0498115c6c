"""What a certificate says of its node, in the form that the page draws."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple

from ...module_utils.base.units import format_size
from .text import counted

_Json = Mapping[str, Any]


class Mark(NamedTuple):
    """Something that limits what a certificate proves."""

    label: str
    meaning: str


_MEMORY_MARKS = {
    "emulated": Mark(
        "emulated", "The memory is a virtual machine's or a simulator's; timings are not hardware figures."
    ),
    "volatile": Mark("not persistent", "DRAM poses as persistent memory; its data is lost with the power."),
    "none": Mark("no memory", "No persistent memory was found."),
    "unknown": Mark("unknown memory", "The validator could not tell whether the memory is real."),
}
_PARTIAL = Mark("partly checked", "The validator was passive, or was limited to some checks or targets.")
_UNMEASURED = Mark("unmeasured", "A mounted filesystem on persistent memory was not measured, and is not certified.")
_WAIVED = Mark("waiver", "A check failed, and was waived.")


class Part(NamedTuple):
    name: str
    kind: str  # a namespace's mode, free or unaccounted
    percent: float  # of its region
    description: str


class RegionBar(NamedTuple):
    name: str
    percent: float  # of the node's largest region
    description: str
    parts: list[Part]


def marks(certificate: _Json) -> list[Mark]:
    if not certificate:
        return []
    kind = certificate.get("memory", {}).get("kind")
    found = [] if kind == "real" else [_MEMORY_MARKS.get(kind, _MEMORY_MARKS["unknown"])]
    if any(certificate.get("options", {}).get(option) for option in ("passive", "only", "targets")):
        found.append(_PARTIAL)
    if certificate.get("unmeasured"):
        found.append(_UNMEASURED)
    if any(check.get("waived") for check in certificate["checks"]):
        found.append(_WAIVED)
    return found


def describe_node(certificate: _Json) -> list[str]:
    versions = {"Linux": certificate.get("kernel"), **certificate.get("versions", {})}
    facts = [
        certificate.get("memory", {}).get("note"),
        certificate.get("cpu", {}).get("model"),
        ", ".join(f"{tool} {version}" for tool, version in versions.items() if version),
        certificate.get("time") and f"Validated {certificate['time']}",
    ]
    return [fact for fact in facts if fact]


def region_bars(certificate: _Json) -> list[RegionBar]:
    regions = certificate.get("topology", {}).get("regions", [])
    largest = max((region["size"] for region in regions), default=0)
    return [
        RegionBar(region["dev"], _percent(region["size"], largest), _describe_region(region), _parts(region))
        for region in regions
    ]


def _describe_region(region: _Json) -> str:
    socket = "unknown socket" if region["socket"] is None else f"socket {region['socket']}"
    return f"{format_size(region['size'])}, {socket}, {counted(len(region['modules']), 'module')}"


def _parts(region: _Json) -> list[Part]:
    namespaces = sorted(region["namespaces"], key=lambda namespace: namespace["start"] or 0)
    parts = [
        Part(each["name"] or each["dev"], each["mode"], _percent(each["size"], region["size"]), _describe_use(each))
        for each in namespaces
    ]
    hidden = region["size"] - region["available"] - sum(namespace["size"] for namespace in namespaces)
    for kind, size in (("unaccounted", hidden), ("free", region["available"])):
        if size > 0:
            parts.append(Part(kind, kind, _percent(size, region["size"]), format_size(size)))
    return parts


def _describe_use(namespace: _Json) -> str:
    places = namespace["mounts"] or [namespace["device"] or "no device"]
    return ", ".join([namespace["mode"], format_size(namespace["size"]), *places])


def _percent(part: int, whole: int) -> float:
    return round(100 * part / whole, 2) if whole else 0
