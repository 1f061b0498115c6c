"""pmem_cxl_regions: each entry by itself, then the entries against each other."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any, Callable, Iterator, Mapping

from ..base.json_text import check_limits, parse_json
from ..base.quoting import quoted, shortened
from ..model.cxl import GRANULARITIES, WAYS
from . import naming, values
from .declared import SYSTEM_RAM, CxlEntry
from .keys import key_name, read_keys

_MOST_REGIONS = 256
_HOW_TO_WRITE = "such as `- {name: fast, type: pmem, serials: [0x1001, 0x1002]}`"
_OTHER_WORDS = {
    "serial": "serials",
    "devices": "serials",
    "memdevs": "serials",
    "interleave_granularity": "granularity",
}


def serial(value: Any) -> int:
    """As `cxl list` prints it, with or without -u, or as `lspci -v` does."""
    if isinstance(value, float):
        raise ValueError("YAML read this as a fraction; write it in quotes, and with 0x if it is hexadecimal")
    word = values.text(value).lower()
    if re.fullmatch(r"mem[0-9]+", word):
        raise ValueError(f"{word} changes between boots; write the serial number that `cxl list -Mu` shows")
    if re.fullmatch(r"[0-9a-f]{2}([-:][0-9a-f]{2}){7}", word):
        number = int(re.sub("[-:]", "", word), 16)
    elif re.fullmatch(r"0[0-9]+", word):
        raise ValueError(f"{word} could be decimal or hexadecimal; write 0x{word}, or leave out the zeros in front")
    elif re.fullmatch(r"[0-9]{1,20}", word):
        number = int(word)
    elif re.fullmatch(r"(0x)?[0-9a-f]{1,16}", word):
        number = int(word, 16)
    else:
        raise ValueError(f"{quoted(word)} is not a serial number; write it as `cxl list -Mu` shows it, such as 0x1001")
    if number >= 1 << 64:
        raise ValueError(f"{word} has more than the 64 bits of a serial number")
    return number


def _serials(value: Any) -> tuple[int, ...]:
    typed: list[int] = []

    def read(item: Any) -> int:
        typed.append(serial(item))
        return typed[-1]

    serials = values.list_of(read)(value)
    if len(typed) != len(serials):
        raise ValueError("a device is listed twice")
    if len(serials) not in WAYS:
        raise ValueError(f"a region must have {', '.join(map(str, WAYS[:-1]))} or {WAYS[-1]} devices")
    return serials


def _granularity(value: Any) -> int:
    try:
        # cxl prints it as bare bytes.
        size = values.size(f"{value}B" if str(value).strip().isdigit() else value)
    except ValueError:
        size = None
    if not size or size.is_share or size.amount not in GRANULARITIES:
        raise ValueError(
            f"write one of {', '.join(map(str, GRANULARITIES))} (bytes), or the same with a unit, such as 4KiB"
        )
    return size.amount


def _name(value: Any) -> str:
    name = values.text(value)
    problem = naming.name_problem(name)
    if problem or not values.is_consent_name(name):
        raise ValueError(problem or "that word means something else in pmem_allow_destroy; choose another")
    return name


KEYS: Mapping[str, Callable[[Any], Any]] = {
    "name": _name,
    "type": values.choice("pmem", "ram"),
    "serials": _serials,
    "granularity": _granularity,
    "mode": values.choice(SYSTEM_RAM, "devdax"),
    "movable": values.boolean,
    "state": values.choice("present", "absent"),
}
_REQUIRED = ("name", "type", "serials")


def parse_cxl_regions(declared: Any, problems: list[str]) -> tuple[CxlEntry, ...]:
    try:
        check_limits(declared)
        if isinstance(declared, str) and declared.lstrip().startswith(("[", "{")):  # as `-e name=[]` arrives
            declared = parse_json(declared)
    except ValueError as error:
        problems.append(f"pmem_cxl_regions can't be read: {error}. Write a list of entries, {_HOW_TO_WRITE}.")
        return ()
    items = list(declared) if isinstance(declared, (list, tuple)) else [declared]
    if len(items) > _MOST_REGIONS:
        problems.append(f"pmem_cxl_regions has {len(items):,} entries; a node can have at most {_MOST_REGIONS}.")
        return ()
    parsed = (_parse_entry(position, item, problems) for position, item in enumerate(items, start=1))
    entries = tuple(entry for entry in parsed if entry)
    problems.extend(f"pmem_cxl_regions: {clash}" for clash in _clashes(entries))
    return entries


def _parse_entry(position: int, item: Any, problems: list[str]) -> CxlEntry | None:
    where = f"pmem_cxl_regions, entry {position}"
    if not isinstance(item, Mapping):
        problems.append(f"{where}: {quoted(item)} is not a mapping. Write an entry {_HOW_TO_WRITE}.")
        return None
    where += f" ({shortened(str(item['name']))})" if item.get("name") else ""
    fields, found = read_keys(item, KEYS, _OTHER_WORDS)
    typed = set(map(key_name, item))
    found += [f"it has no {key}. Write an entry {_HOW_TO_WRITE}." for key in _REQUIRED if key not in typed]
    entry = None
    if all(key in fields for key in _REQUIRED):
        absent = fields.pop("state", None) == "absent"
        entry = CxlEntry(**fields, absent=absent)
        found.extend(_contradictions(entry))
    problems.extend(f"{where}: {problem}" for problem in found)
    return entry


def _contradictions(entry: CxlEntry) -> Iterator[str]:
    if entry.type == "pmem" and (entry.mode or entry.movable is not None):
        yield (
            "mode and movable can be used only with type: ram. A pmem region's namespaces get their mode in "
            "pmem_namespaces."
        )
    elif entry.mode == "devdax" and entry.movable is not None:
        yield "movable can't be used with mode: devdax. Leave it out."


def _clashes(entries: tuple[CxlEntry, ...]) -> Iterator[str]:
    for name, uses in Counter(entry.name for entry in entries).items():
        if uses > 1:
            yield f"the name {name} is given to {uses} regions. Give each its own name."
    uses_of = Counter((entry.type, number) for entry in entries if not entry.absent for number in entry.serials)
    for (region_type, number), uses in uses_of.items():
        if uses > 1:
            yield f"the device {number:#x} is in {uses} {region_type} regions. It can be in one region of each type."
