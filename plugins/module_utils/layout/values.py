"""Single values, as people type them. Each reader returns the clean value or raises ValueError saying what to write."""

from __future__ import annotations

import os
import re
from typing import Any, Callable, Iterable, TypeVar

from ..base.units import GIB, KIB, MIB, TIB
from .declared import Size

T = TypeVar("T")

_UNITS = {"": 1, "k": KIB, "m": MIB, "g": GIB, "t": TIB, "p": KIB * TIB}
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_DIGITS = r"[0-9]+"
_SYSTEM_TREES = (
    *("/bin", "/boot", "/dev", "/etc", "/lib", "/lib32", "/lib64", "/proc", "/run", "/sbin", "/sys"),
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/sbin", "/usr/share", "/var/run", "/var/lib/daxready"),
)
# Not these themselves, but anything beneath them will do.
_SYSTEM_DIRECTORIES = (
    *("/", "/home", "/media", "/mnt", "/opt", "/root", "/srv", "/tmp", "/usr", "/usr/local"),
    *("/var", "/var/cache", "/var/lib", "/var/log", "/var/spool", "/var/tmp"),
)


def suggestion(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    import difflib  # only on the way to an error

    return next(iter(difflib.get_close_matches(word.lower(), list(choices), 1, cutoff)), None)


def text(value: Any) -> str:
    if isinstance(value, bool):
        raise ValueError(f"YAML read this as {str(value).lower()}; put it in quotes")
    if not isinstance(value, (str, int, float)):
        raise ValueError("write one value here; if it starts with a brace, put it in quotes")
    return str(value).strip().strip("\ufeff\u200b")


def choice(*choices: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        word = re.sub(r"[\s_-]", "", text(value)).lower()
        for candidate in choices:
            if word == candidate.replace("_", ""):
                return candidate
        close = suggestion(word, choices)
        raise ValueError(f"{f'did you mean {close}? ' if close else ''}Write one of: {', '.join(choices)}")

    return read


def boolean(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "y", "on", "1", "false", "no", "n", "off", "0"):
        raise ValueError("write true or false")
    return word in ("true", "yes", "y", "on", "1")


def whole_number(lowest: int, highest: int) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        digits = re.fullmatch(rf"({_DIGITS})(\.0+)?", str(value).strip())
        if not digits or not lowest <= int(digits[1]) <= highest:
            raise ValueError(f"write a whole number from {lowest} to {highest:,}")
        return int(digits[1])

    return read


def percentage(value: Any) -> int:
    return whole_number(0, 100)(str(value).strip().rstrip("%"))


def list_of(read: Callable[[Any], T]) -> Callable[[Any], tuple[T, ...]]:
    """A list, one value, or values with commas between them."""

    def read_all(value: Any) -> tuple[T, ...]:
        items = value if isinstance(value, (list, tuple)) else [value]
        if isinstance(value, str):
            items = [value.strip().lstrip("[").rstrip("]")]  # as `-e name=[a,b]` arrives
        parts = [part for item in items for part in (item.split(",") if isinstance(item, str) else [item])]
        return tuple(dict.fromkeys(read(part) for part in parts if str(part).strip()))

    return read_all


def size(value: Any) -> Size:
    typed = text(value).lower()
    if re.match(rf"{_DIGITS},{_DIGITS}", typed):
        raise ValueError("a comma could mark decimals or thousands; write 1.5TiB or 1500GiB")
    match = re.fullmatch(r"([0-9]*)(?:\.([0-9]+))?\s*(%|[kmgtp]i?b?|b|)", typed)
    if not match or not (match[1] or match[2]):
        raise ValueError("write a size such as 256GiB, or a share of the region such as 50%")
    if not match[3]:
        raise ValueError(f"it has no unit; write {typed}GiB, {typed}MiB or {typed}%")
    scale = 10_000 if match[3] == "%" else _UNITS[match[3].rstrip("ib")]
    decimals = match[2] or ""
    amount = int(match[1] + decimals) * scale // 10 ** len(decimals)
    if not amount:
        raise ValueError("a namespace can't be empty; to remove one, write state: absent")
    if match[3] == "%" and amount > 1_000_000:
        raise ValueError("that is more than 100% of a region")
    return Size(amount, is_share=match[3] == "%")


def alignment(value: Any) -> int:
    allowed = (4 * KIB, 2 * MIB, GIB)
    try:
        # ndctl prints alignments as bare bytes, and none of the three could mean anything else.
        parsed = size(f"{value}B" if str(value).strip().isdigit() else value)
    except ValueError:
        parsed = Size(0)
    if parsed.is_share or parsed.amount not in allowed:
        raise ValueError("write 4KiB, 2MiB or 1GiB")
    return parsed.amount


def permissions(value: Any) -> int:
    if not isinstance(value, str):
        raise ValueError('YAML reads an unquoted 750 as decimal and 0750 as octal; write it in quotes, as "0750"')
    digits = re.fullmatch(r"(?:0o|0)?([0-7]{3,4})", value.strip())
    if not digits:
        raise ValueError('write octal digits in quotes, such as "0750"')
    return int(digits[1], 8)


def account(value: Any) -> str | int:
    name = text(value)
    if re.fullmatch(_DIGITS, name):
        return whole_number(0, (1 << 32) - 2)(name)
    if not name or not name.isprintable() or ":" in name:
        raise ValueError("write one name or number; owner and group are separate keys")
    return name


def is_uuid(word: str) -> bool:
    return bool(_UUID.fullmatch(word.lower()))


def uuid(value: Any) -> str:
    word = re.sub(r"^uuid=", "", text(value).lower()).strip('"')
    if not is_uuid(word):
        raise ValueError("write a UUID as `ndctl list` or `blkid` prints it")
    return word


def consent(value: Any) -> str:
    if isinstance(value, dict) and len(value) == 1:  # YAML reads `socket: 0` as a mapping
        value = "{}:{}".format(*next(iter(value.items())))
    if isinstance(value, bool) or str(value).strip().lower() in ("true", "yes"):
        raise ValueError("name what may be destroyed: namespace names, UUIDs, socket:N, or all; [] allows nothing")
    word = text(value).strip("\"'")
    socket = re.fullmatch(rf"socket\s*:\s*({_DIGITS})", word.lower())
    if socket:
        return f"socket:{int(socket[1])}"
    return word.lower() if word.lower() == "all" or is_uuid(word) else word


def mount_option(value: Any) -> str:
    option = text(value)
    if not re.fullmatch(r"[\w.:=/@+-]+", option, re.ASCII):
        raise ValueError(f"{option!r} has a space, a quote or another character that fstab would misread")
    name = option.split("=")[0]
    if name == "dax":
        raise ValueError("leave dax out of the options, and write dax: true or dax: false")
    if name in ("bind", "rbind", "move", "remount", "loop", "fail") or name.startswith("x-daxready"):
        raise ValueError(f"{option} would change what is mounted, or keep the node from booting; leave it out")
    return option


def mount_point(value: Any) -> str:
    path = text(value)
    if not path.startswith("/"):
        raise ValueError("write an absolute path, such as /mnt/data")
    if not path.isprintable() or ".." in path.split("/"):
        raise ValueError("a mount point can't hold `..` or a control character")
    path = os.path.normpath("/" + path.lstrip("/"))
    if is_system_path(path):
        raise ValueError("that is a system directory; choose one of its own, such as /mnt/data")
    if any(len(part.encode()) > 255 for part in path.split("/")):
        raise ValueError("a directory's name can't be longer than 255 bytes")
    return path


def is_system_path(path: str) -> bool:
    return path in _SYSTEM_DIRECTORIES or any(f"{path}/".startswith(f"{tree}/") for tree in _SYSTEM_TREES)
