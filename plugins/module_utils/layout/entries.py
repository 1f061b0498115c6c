"""pmem_namespaces: each entry by itself, then the entries against each other."""

from __future__ import annotations

from collections import Counter
from typing import Any, Callable, Iterator, Mapping

from ..base.json_text import check_limits, parse_json
from ..base.quoting import quoted, shortened
from . import naming, values
from .declared import MAX_NAMESPACES, SYSTEM_RAM, Entry
from .keys import key_name, read_keys

DEFAULT_ENTRY = Entry("data", default_mount="/mnt/pmem{index}")
_NAME_PLACEHOLDERS = ("index", "socket", "n")


def _template(read: Callable[[Any], str], placeholders: tuple[str, ...]) -> Callable[[Any], str]:
    def read_template(value: Any) -> str:
        template = naming.PLACEHOLDER.sub(lambda match: match[0].lower(), read(value))
        if set("{}") & set(naming.fill(template, **dict.fromkeys(placeholders, ""))):
            raise ValueError(f"the placeholders are {', '.join(f'{{{name}}}' for name in placeholders)}")
        return template

    return read_template


def _indexes(value: Any) -> tuple[int, ...]:
    indexes = values.list_of(values.whole_number(0, 1023))(value)
    if not indexes:
        raise ValueError("an empty list selects nothing; leave the key out to select all")
    return tuple(sorted(indexes))


def _filesystem(value: Any) -> str:
    return "none" if value is None else values.choice("xfs", "ext4", "none")(value)


KEYS: Mapping[str, Callable[[Any], Any]] = {
    "name": _template(values.text, _NAME_PLACEHOLDERS),
    "mode": values.choice("sector", "fsdax", "devdax", SYSTEM_RAM),
    "size": values.size,
    "count": values.whole_number(1, MAX_NAMESPACES),
    "sockets": _indexes,
    "regions": _indexes,
    "uuid": values.uuid,
    "map": values.choice("dev", "mem"),
    "align": values.alignment,
    "filesystem": _filesystem,
    "mount": _template(values.mount_point, (*_NAME_PLACEHOLDERS, "name")),
    "mount_options": values.list_of(values.mount_option),
    "dax": values.boolean,
    "owner": values.account,
    "group": values.account,
    "permissions": values.permissions,
    "movable": values.boolean,
    "certify": values.boolean,
    "adopt": values.boolean,
    "state": values.choice("present", "absent"),
}
# What other Ansible modules call the same things.
_OTHER_WORDS = {"fstype": "filesystem", "fs": "filesystem", "fs_type": "filesystem", "type": "mode", "user": "owner"}
_OTHER_WORDS.update(path="mount", mount_point="mount", opts="mount_options", options="mount_options", label="name")


def parse_entries(declared: Any, problems: list[str]) -> tuple[Entry, ...]:
    if declared is None:
        problems.append("pmem_namespaces is empty. Write [] to declare none, or remove it for the default layout.")
        return ()
    try:
        check_limits(declared)
        if isinstance(declared, str) and declared.lstrip().startswith(("[", "{")):  # as `-e pmem_namespaces=[]` arrives
            declared = parse_json(declared)
    except ValueError as error:
        problems.append(f"pmem_namespaces can't be read: {error}. Write a list of entries, such as `- name: data`.")
        return ()
    items = list(declared) if isinstance(declared, (list, tuple)) else [declared]
    if len(items) > MAX_NAMESPACES:
        problems.append(too_many(len(items)))
        return ()
    parsed = (_parse_entry(position, item, problems) for position, item in enumerate(items, start=1))
    entries = tuple(entry for entry in parsed if entry)
    problems.extend(_clashes(entries))
    return entries


def too_many(count: int) -> str:
    return f"pmem_namespaces asks for {count:,} namespaces or more; a node can have at most {MAX_NAMESPACES:,}."


def _parse_entry(position: int, item: Any, problems: list[str]) -> Entry | None:
    if not isinstance(item, Mapping):
        problems.append(f"pmem_namespaces, entry {position}: {quoted(item)} is not a mapping. Write `- name: data`.")
        return None
    where = f"pmem_namespaces, entry {position}" + (f" ({shortened(str(item['name']))})" if item.get("name") else "")
    fields, found = read_keys(item, KEYS, _OTHER_WORDS, may_be_empty=("filesystem",))
    entry = None
    if "name" in fields:
        per_region, absent = fields.pop("count", None), fields.pop("state", None) == "absent"
        entry = Entry(**fields, per_region=per_region, absent=absent)
        found.extend(_contradictions(entry))
    elif "name" not in map(key_name, item):
        found.append("it has no name. Add one, such as `name: data`.")
    problems.extend(f"{where}: {problem}" for problem in found)
    return entry


def _contradictions(entry: Entry) -> Iterator[str]:
    problem = naming.name_problem(naming.fill(naming.name_template(entry), index=0, socket=0, n=0))
    if problem:
        yield f"name: {problem}."
    if entry.sockets and entry.regions:
        yield "sockets and regions both select regions. Keep one."
    if entry.uuid and (entry.sockets or entry.regions or (entry.per_region or 1) > 1):
        yield "uuid names one existing namespace. Leave out sockets, regions and count."
    if entry.mode == "sector":
        yield from _not_with(entry, "mode: sector", "map", "align")
        if entry.dax:
            yield "a sector namespace doesn't support DAX. Leave out dax, or set mode: fsdax."
    if entry.movable is not None and entry.mode != SYSTEM_RAM:
        yield "movable can be used only with mode: system-ram. Add that mode, or leave movable out."
    if entry.mode == SYSTEM_RAM:
        yield from _not_with_ram(entry)
    elif entry.mode == "devdax":
        yield from _not_with(entry, "mode: devdax", "mount", "mount_options")
        if entry.filesystem in ("xfs", "ext4") or entry.dax is False:
            yield "a devdax namespace holds no filesystem, and is always DAX. Leave out filesystem and dax."
    elif entry.filesystem == "none":
        yield from _not_with(entry, "filesystem: none", "mount", "mount_options")
    elif entry.certify is False and (entry.filesystem or entry.mount):
        yield "certify: false can be used only with filesystem: none. To accept a check's failure, use pmem_waive."


def _not_with_ram(entry: Entry) -> Iterator[str]:
    keys = ["mount", "mount_options", "dax", "owner", "group", "permissions", "certify"]
    if entry.filesystem != "none":
        keys.append("filesystem")
    for key in keys:
        if getattr(entry, key) is not None:
            yield f"{key} can't be used with mode: system-ram, which gives the memory to the kernel. Leave it out."


def _not_with(entry: Entry, setting: str, *keys: str) -> Iterator[str]:
    for key in keys:
        if getattr(entry, key):
            yield f"{key} can't be used with {setting}. Leave it out."


def _clashes(entries: tuple[Entry, ...]) -> Iterator[str]:
    """What clashes on any node. What depends on a node's regions is the planner's to find."""
    total = sum((entry.per_region or 1) * len(entry.regions or entry.sockets or [0]) for entry in entries)
    if total > MAX_NAMESPACES:
        yield too_many(total)
        return
    for uuid, uses in Counter(entry.uuid for entry in entries if entry.uuid).items():
        if uses > 1:
            yield f"pmem_namespaces: uuid {uuid} is declared {uses} times. Keep one entry."
    found: dict[str, None] = {}
    for place in sorted({0, *(index for entry in entries for index in entry.regions or entry.sockets or ())}):
        for by in ("sockets", "regions"):
            other = "regions" if by == "sockets" else "sockets"
            together = [e for e in entries if not getattr(e, other) and place in (getattr(e, by) or [place])]
            found.update(dict.fromkeys(_clashes_in_region([entry for entry in together if not entry.uuid], place)))
    yield from found


def _clashes_in_region(entries: list[Entry], place: int) -> Iterator[str]:
    share = sum(e.size.amount * (e.per_region or 1) for e in entries if e.size and e.size.is_share and not e.absent)
    if share > 1_000_000:
        yield f"pmem_namespaces: the sizes add up to {share / 10_000:g}% of a region, more than 100%. Lower them."
    names: Counter[str] = Counter()
    mounts: Counter[str] = Counter()
    for entry in entries:
        for n in range(entry.per_region or 1):
            name = naming.fill(naming.name_template(entry), index=place, socket=place, n=n)
            names[name] += 1
            if entry.mount and not entry.absent:
                mounts[naming.fill(entry.mount, index=place, socket=place, n=n, name=name)] += 1
    for kind, counts in (("name", names), ("mount point", mounts)):
        for value, uses in counts.items():
            if uses > 1:
                yield f"pmem_namespaces: {duplicate(kind, value, uses)}"


def duplicate(kind: str, value: str, uses: int) -> str:
    return (
        f"the {kind} {value} is given to {uses} namespaces. Give each its own, for example by putting {{index}} or "
        "{n} in it."
    )
