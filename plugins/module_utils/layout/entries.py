"""pmem_namespaces: each entry by itself, then the entries against each other."""

from __future__ import annotations

from collections import Counter
from typing import Any, Iterator

from . import naming
from .declaration import declarations_of
from .keys import items_of, read_entries
from .namespace_keys import AS_RAM, MAX_NAMESPACES, SYSTEM_RAM, Entry

DEFAULT_ENTRY = Entry("data", default_mount="/mnt/pmem{index}")
_EXAMPLE = "- name: data"


def parse_entries(declared: Any, problems: list[str]) -> tuple[Entry, ...]:
    if declared is None:
        problems.append("pmem_namespaces is empty. Write [] to declare none, or remove it for the default layout.")
        return ()
    items = items_of("pmem_namespaces", declared, _EXAMPLE, problems)
    if len(items) > MAX_NAMESPACES:
        problems.append(too_many(len(items)))
        return ()
    entries = read_entries("pmem_namespaces", items, _EXAMPLE, Entry, _contradictions, problems)
    problems.extend(_clashes(entries))
    return entries


def too_many(count: int) -> str:
    return f"pmem_namespaces asks for {count:,} namespaces or more; a node can have at most {MAX_NAMESPACES:,}."


def _contradictions(entry: Entry) -> Iterator[str]:
    problem = naming.name_problem(naming.fill(naming.name_template(entry), index=0, socket=0, n=0))
    if problem:
        yield f"name: {problem}."
    if entry.sockets and entry.regions:
        yield "sockets and regions both select regions. Keep one."
    if entry.uuid and (entry.sockets or entry.regions or (entry.per_region or 1) > 1):
        yield "uuid names one existing namespace. Leave out sockets, regions and count."
    yield from _misplaced_keys(entry)
    if entry.mode == "sector" and entry.dax:
        yield "a sector namespace doesn't support DAX. Leave out dax, or set mode: fsdax."
    if entry.movable is not None and entry.mode != SYSTEM_RAM:
        yield "movable can be used only with mode: system-ram. Add that mode, or leave movable out."
    has_filesystem = entry.filesystem not in (None, "none")
    if entry.mode == SYSTEM_RAM:
        if has_filesystem:
            yield _cannot_be_used("filesystem", AS_RAM)
    elif entry.mode == "devdax":
        if has_filesystem or entry.dax is False:
            yield "a devdax namespace holds no filesystem, and is always DAX. Leave out filesystem and dax."
    elif entry.certify is False and entry.filesystem != "none" and (has_filesystem or entry.mount):
        yield "certify: false can be used only with filesystem: none. To accept a check's failure, use pmem_waive."


def _misplaced_keys(entry: Entry) -> Iterator[str]:
    settings = (f"mode: {entry.mode}", f"filesystem: {entry.filesystem}")
    for key, declared in declarations_of(Entry).items():
        against = [setting for setting in settings if setting in declared.not_with]
        if against and getattr(entry, declared.field) not in (declared.left_out, ()):
            yield _cannot_be_used(key, against[0])


def _cannot_be_used(key: str, setting: str) -> str:
    why = ", which gives the memory to the kernel" if setting == AS_RAM else ""
    return f"{key} can't be used with {setting}{why}. Leave it out."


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
