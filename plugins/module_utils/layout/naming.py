"""Names, mount points and UUIDs, as they follow from an entry."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Iterable

if TYPE_CHECKING:  # whose readers use this module
    from .namespace_keys import Entry

LABEL_BYTES = 63
UNFINISHED = ".new"
PLACEHOLDER = re.compile(r"\{(\w*)\}")


def name_template(entry: Entry) -> str:
    if PLACEHOLDER.search(entry.name) or entry.uuid:
        return entry.name
    one_region = entry.regions is not None and len(entry.regions) == 1
    return entry.name + ("" if one_region else "{index}") + ("_{n}" if (entry.per_region or 1) > 1 else "")


def fill(template: str, **values: object) -> str:
    return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), template)


def index_in(entry: Entry, name: str) -> int | None:
    """The region index that a stored name implies, if this entry could have given it."""
    match = _match(entry, name)
    if not match:
        return None
    values = dict(zip(PLACEHOLDER.findall(name_template(entry)), map(int, match.groups())))
    if "index" not in values:
        return entry.regions[0] if entry.regions and len(entry.regions) == 1 else None
    return values["index"] if entry.regions is None or values["index"] in entry.regions else None


def could_give(entry: Entry, name: str) -> bool:
    return _match(entry, name) is not None


class Givers:
    """Finds the entries that could give a name, without trying each one."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._by_start: dict[str, list[Entry]] = {}
        for entry in entries:
            self._by_start.setdefault(name_template(entry).partition("{")[0], []).append(entry)

    def of(self, name: str) -> list[Entry]:
        starts = (name[:length] for length in range(len(name) + 1))
        return [entry for start in starts for entry in self._by_start.get(start, ()) if could_give(entry, name)]


def _match(entry: Entry, name: str) -> re.Match[str] | None:
    parts = PLACEHOLDER.split(name_template(entry))
    number = "(0|[1-9][0-9]{0,3})"
    return re.fullmatch("".join(number if at % 2 else re.escape(part) for at, part in enumerate(parts)), name)


def name_problem(name: str) -> str | None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", name):
        return (
            "a name can have only letters, digits, dots, hyphens and underscores, and must start with a letter or digit"
        )
    if len(name) > LABEL_BYTES:
        return f"a name can have at most {LABEL_BYTES} characters, and {name} has {len(name)}"
    if re.fullmatch(r"(pmem|dax|namespace|region|nmem|btt|pfn)\d+(\.\d+)?s?(p\d+)?", name):
        return (
            f"{name} looks like a kernel device's name, but the kernel may give that name to another device; choose "
            "another, such as data"
        )
    if name.endswith(UNFINISHED) or name.lower() == "all":
        return f"`all`, and names that end in {UNFINISHED}, are reserved; choose another"
    return None


def unfinished_name(name: str) -> str:
    """What a namespace is called until it is ready, so that a half-made one is known to be daxready's."""
    return name[: LABEL_BYTES - len(UNFINISHED)] + UNFINISHED
