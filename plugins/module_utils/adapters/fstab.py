"""/etc/fstab. daxready's lines carry a marker option; every other byte of the file is left alone."""

from __future__ import annotations

import os
import re

from ..base.atomic import replace_text
from ..base.commands import attempt
from ..base.escaping import unescape
from ..base.files import read_text
from ..model.node import FstabLine, Volume

PATH = "/etc/fstab"
MARKER = "x-daxready.name="
_LINK_DIRECTORIES = {"UUID": "by-uuid", "LABEL": "by-label", "PARTUUID": "by-partuuid", "PARTLABEL": "by-partlabel"}


def read(volumes: tuple[Volume, ...]) -> tuple[FstabLine, ...]:
    return tuple(line._replace(device=_resolve(line.source, volumes)) for line in parse(read_text(PATH)))


def parse(text: str) -> tuple[FstabLine, ...]:
    lines = []
    for number, line in enumerate(text.split("\n"), start=1):
        fields = [unescape(field) for field in re.findall(r"[^ \t\r]+", line)]
        if len(fields) < 2 or fields[0].startswith("#"):
            continue
        source, path, filesystem, joined = (*fields, *("auto", "defaults")[len(fields) - 2 :])[:4]
        options = joined.split(",")
        names = [option[len(MARKER) :] for option in options if option.startswith(MARKER)]
        plain = tuple(option for option in options if not option.startswith(MARKER))
        lines.append(
            FstabLine(number, source, os.path.normpath(path), filesystem, plain, None, next(iter(names), None))
        )
    return tuple(lines)


def _resolve(source: str, volumes: tuple[Volume, ...]) -> str | None:
    tag, _, value = source.partition("=")
    value = value.strip("\"'")
    if tag == "UUID":
        # What is on the media, rather than udev's links, which can lag.
        matches = (v.device for v in volumes if v.signature and (v.signature.uuid or "").lower() == value.lower())
        return next(matches, None)
    if tag in _LINK_DIRECTORIES:
        encoded = re.sub(r"[^\w#+.:=@-]", lambda match: f"\\x{ord(match[0]):02x}", value)
        source = f"/dev/disk/{_LINK_DIRECTORIES[tag]}/{encoded}"
    return os.path.realpath(source) if source.startswith("/dev/") and os.path.exists(source) else None


def render(line: FstabLine) -> str:
    options = ",".join((*line.options, f"{MARKER}{line.owned_for}"))
    fields = (line.source, line.path, line.filesystem, options, "0", "0")
    return " ".join(re.sub(r"[ \t\n\\]", lambda match: f"\\{ord(match[0]):03o}", field) for field in fields)


def with_line(text: str, name: str, line: FstabLine | None) -> str:
    """The text with daxready's line for a namespace replaced, added or (given None) removed."""
    rows: list[str | None] = list(text.split("\n"))
    numbers = [old.number for old in parse(text) if old.owned_for == name]
    for number in numbers:
        rows[number - 1] = render(line) if line and number == numbers[0] else None
    if line and not numbers:
        rows[len(rows) - (rows[-1] == "") :] = [render(line), ""]
    return "\n".join(row for row in rows if row is not None)


def write_line(name: str, line: FstabLine | None) -> None:
    replace_text(PATH, with_line(read_text(PATH), name, line))


def tell_systemd() -> None:
    """systemd acts on the fstab it last read, and would unmount what it takes to be stale."""
    if os.path.isdir("/run/systemd/system"):
        attempt(["systemctl", "daemon-reload"])
