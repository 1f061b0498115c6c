"""The CXL regions that a boot assembles, as they are stored."""

from __future__ import annotations

from typing import Any, Sequence

from ..base.fields import plain
from ..base.json_text import of_type
from ..model.cxl import GRANULARITIES, SHARE_UNIT, WAYS, Assembly

_MODES = {"pmem": (None,), "ram": ("system-ram", "devdax")}
_LARGEST_SHARE = (SHARE_UNIT << 21) - 1


def to_json(assemblies: Sequence[Assembly]) -> dict[str, Any] | None:
    """Serial numbers are text, because many readers of JSON round a number of 64 bits."""
    rows = [{**plain(a), "serials": [f"{serial:#x}" for serial in a.serials]} for a in assemblies]
    return {"regions": rows} if rows else None


def from_json(stored: Any) -> tuple[Assembly, ...]:
    """Raises ValueError."""
    rows = [] if stored is None else of_type(list, of_type(dict, stored).get("regions"))
    return tuple(_assembly(of_type(dict, row)) for row in rows)


def _assembly(row: dict[str, Any]) -> Assembly:
    assembly = Assembly(
        name=of_type(str, row.get("name")),
        type=of_type(str, row.get("type")),
        serials=tuple(int(of_type(str, serial), 16) for serial in of_type(list, row.get("serials"))),
        granularity=of_type(int, row.get("granularity")),
        share=of_type(int, row.get("share")),
        mode=row.get("mode"),
        movable=None if row.get("movable") is None else of_type(bool, row["movable"]),
        has_old_pages=of_type(bool, row.get("has_old_pages", False)),
        phase=of_type(int, row.get("phase", 0)),
        seen=tuple(of_type(str, uuid) for uuid in of_type(list, row.get("seen", []))),
    )
    has_devices = len(assembly.serials) in WAYS and len(set(assembly.serials)) == len(assembly.serials)
    has_size = 0 < assembly.share <= _LARGEST_SHARE and not assembly.share % SHARE_UNIT
    has_mode = assembly.mode in _MODES.get(assembly.type, ())
    has_name = assembly.name[:1].isalnum() and "/" not in assembly.name and assembly.name.isprintable()
    if not (has_devices and has_size and has_mode and has_name and assembly.granularity in GRANULARITIES):
        raise ValueError(f"the entry of {assembly.name!r} describes no possible region")
    return assembly
