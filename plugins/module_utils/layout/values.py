"""Single values, as people type them. Each reader returns the clean value or raises ValueError saying what to write."""

from __future__ import annotations

import difflib
import os
import re
from contextlib import suppress
from typing import Any, Callable, Collection, Iterable, NamedTuple, TypeVar

from ..base.quoting import quoted
from ..base.units import GIB, HUGE_PAGE, KIB, MIB, SMALL_PAGE, TIB
from .mount_options import boot_problem
from .naming import LABEL_BYTES

T = TypeVar("T")
Word = TypeVar("Word", bound=str)

STATES = ("present", "absent")
_UNITS = {"": 1, "k": KIB, "m": MIB, "g": GIB, "t": TIB, "p": KIB * TIB}
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_DIGITS = r"[0-9]+"
_LONGEST_TEXT = 4096
_LARGEST_SIZE = 1 << 60
_NUMBERED_CONSENT = re.compile(r"(socket|region|missing)\s*:\s*([0-9]{1,9})")
# Listed beside `all`, one of these is meant to exclude the name after it.
_EXCLUDING_WORDS = ("not", "but", "except", "exclude", "excluding", "without")
_CONSENT_FORMS = "full namespace names, UUIDs, region:N, socket:N, missing:N, or all"
_SYSTEM_TREES = (
    *("/bin", "/boot", "/dev", "/etc", "/lib", "/lib32", "/lib64", "/proc", "/run", "/sbin", "/sys"),
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/sbin", "/usr/share", "/var/run", "/var/lib/daxready"),
)
# Not these themselves, but anything beneath them will do.
_SYSTEM_DIRECTORIES = (
    *("/", "/home", "/media", "/mnt", "/opt", "/root", "/srv", "/tmp", "/usr", "/usr/local"),
    *("/var", "/var/cache", "/var/lib", "/var/log", "/var/spool", "/var/tmp"),
)


class Size(NamedTuple):
    amount: int  # bytes, or millionths of the region
    is_share: bool = False

    def of(self, region_size: int) -> int:
        return region_size * self.amount // 1_000_000 if self.is_share else self.amount


def suggestion(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    return next(iter(difflib.get_close_matches(word[:200].lower(), list(choices), 1, cutoff)), None)


def text(value: Any) -> str:
    if isinstance(value, bool):
        raise ValueError(f"YAML read this as {str(value).lower()}; put it in quotes")
    if not isinstance(value, (str, int, float)):
        raise ValueError("write one value here; if it starts with a brace, put it in quotes")
    if len(str(value)) > _LONGEST_TEXT:
        raise ValueError(f"it is longer than {_LONGEST_TEXT:,} characters")
    return str(value).strip().strip("\ufeff\u200b")


def choice(*choices: Word) -> Callable[[Any], Word]:
    def read(value: Any) -> Word:
        word = re.sub(r"[\s_-]", "", text(value)).lower()
        for candidate in choices:
            if word == re.sub(r"[_-]", "", candidate):
                return candidate
        close = suggestion(word, choices)
        raise ValueError(f"{f'did you mean {close}? ' if close else ''}Write one of: {', '.join(choices)}")

    return read


def is_absent(state: Any) -> bool:
    return choice(*STATES)(state) == "absent"


def boolean(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "y", "on", "1", "false", "no", "n", "off", "0"):
        raise ValueError("write true or false")
    return word in ("true", "yes", "y", "on", "1")


def whole_number(lowest: int, highest: int) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        digits = re.fullmatch(r"0*([0-9]{1,20})(\.0+)?", str(value).strip())
        if not digits or not lowest <= int(digits[1]) <= highest:
            raise ValueError(f"write a whole number from {lowest} to {highest:,}")
        return int(digits[1])

    return read


def percentage(value: Any) -> int:
    return whole_number(0, 100)(str(value).strip().rstrip("%"))


def list_of(read: Callable[[Any], T]) -> Callable[[Any], tuple[T, ...]]:
    """The one list parser: a list, one value, or values with commas between them. Repeats count once."""

    def read_all(value: Any) -> tuple[T, ...]:
        if value is None:
            return ()
        items = value if isinstance(value, (list, tuple)) else [value]
        parts = [part for item in items for part in (_split(item) if isinstance(item, str) else [item])]
        return tuple(dict.fromkeys(map(read, parts)))

    return read_all


def _split(typed: str) -> list[str]:
    typed = typed.strip()
    if typed.startswith("[") and typed.endswith("]"):  # as `-e name=[a,b]` arrives
        typed = typed[1:-1]
    parts = (part.strip().strip("\"'") for part in typed.split(","))
    return [part for part in parts if part]


def words(value: Any) -> tuple[str, ...]:
    return list_of(text)(value)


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
    if amount > _LARGEST_SIZE:
        raise ValueError("that is more than any region holds; write a size such as 256GiB")
    return Size(amount, is_share=match[3] == "%")


def one_of_sizes(allowed: Collection[int], advice: str) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        with suppress(ValueError):
            # ndctl and cxl print these as bare bytes, and no allowed number could mean anything else.
            parsed = size(f"{value}B" if str(value).strip().isdigit() else value)
            if not parsed.is_share and parsed.amount in allowed:
                return parsed.amount
        raise ValueError(advice)

    return read


alignment = one_of_sizes((SMALL_PAGE, HUGE_PAGE, GIB), "write 4KiB, 2MiB or 1GiB")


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


def is_consent_name(word: str) -> bool:
    """Whether a label can be named in pmem_allow_destroy. A namespace with any other label is named by its UUID."""
    if word.lower() in ("all", "true", "yes", *_EXCLUDING_WORDS) or (is_uuid(word) and word != word.lower()):
        return False
    return bool(re.fullmatch(r"\w[\w.@+-]*", word)) and len(word.encode()) <= LABEL_BYTES


def consent(value: Any) -> str:
    if isinstance(value, dict) and len(value) == 1:  # YAML reads `socket: 0` as a mapping
        value = "{}:{}".format(*next(iter(value.items())))
    if isinstance(value, bool) or str(value).strip().lower() in ("true", "yes"):
        raise ValueError(f"name what may be destroyed: {_CONSENT_FORMS}; [] allows nothing")
    word = text(value).strip("\"'")
    numbered = _NUMBERED_CONSENT.fullmatch(word.lower())
    if numbered:
        return f"{numbered[1]}:{int(numbered[2])}"
    if word.lower() == "all" or is_uuid(word):
        return word.lower()
    if not is_consent_name(word):
        raise ValueError(
            f"{quoted(word)} is not a valid name, and wildcards and exclusions are not supported. List each thing "
            f"that may be destroyed: {_CONSENT_FORMS}"
        )
    return word


def one_by_name(kind: str) -> Callable[[Any], str]:
    """For consent that has no `all`. `kind` is what each word names, such as "host"."""

    def read(value: Any) -> str:
        if isinstance(value, bool) or str(value).strip().lower() in ("all", "true", "yes", *_EXCLUDING_WORDS):
            raise ValueError(f"list each {kind} by its name; there is no way to allow all, and [] allows nothing")
        word = text(value).strip("\"'")
        if not word or re.search(r"^[!&~]|[*?\[\]]", word):
            raise ValueError(f"wildcards and exclusions are not supported here; list each {kind} by its name")
        return word

    return read


def mount_option(value: Any) -> str:
    option = text(value)
    if not re.fullmatch(r"[\w.:=/@+-]+", option, re.ASCII):
        raise ValueError(f"{quoted(option)} has a space, a quote or another character that fstab would misread")
    if option.partition("=")[0] == "dax":
        raise ValueError("leave dax out of the options, and set dax: true or dax: false")
    if option.startswith("x-daxready"):
        raise ValueError(f"{option} is how daxready marks its own lines in fstab; leave it out")
    problem = boot_problem(option)
    if problem:
        raise ValueError(f"{problem}; leave it out")
    return option


def mount_point(value: Any) -> str:
    path = text(value)
    if not path.startswith("/"):
        raise ValueError("write an absolute path, such as /mnt/data")
    if not path.isprintable() or ".." in path.split("/"):
        raise ValueError("a mount point can't hold `..` or a control character")
    path = os.path.normpath("/" + path.lstrip("/"))
    if is_system_path(path):
        raise ValueError("that is a system directory; choose a separate directory, such as /mnt/data")
    if any(len(part.encode()) > 255 for part in path.split("/")):
        raise ValueError("a directory's name can't be longer than 255 bytes")
    return path


def is_system_path(path: str) -> bool:
    return path in _SYSTEM_DIRECTORIES or any(f"{path}/".startswith(f"{tree}/") for tree in _SYSTEM_TREES)
