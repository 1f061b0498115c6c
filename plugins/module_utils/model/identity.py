"""What a namespace, a filesystem and a region are known by."""

from __future__ import annotations

import hashlib
import re
from typing import Iterable

from .node import Namespace, Region, Volume
from .ram import spellings

_UUID_SALT = b"daxready filesystem "  # part of the on-media format: never change it
_STAMP_SALT = b"daxready stamp "  # likewise
STAMP_BYTES, SHORT_STAMP_BYTES = 6, 3
_REST_AT, _VERSION_AT, _STAMP_AT, _CHECK_AT = 3, 6, 9, 12  # a stamp lies around a UUID's version and variant


def digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def format_uuid(content: bytes) -> str:
    digits = content.hex()
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:32]}"


def stamped(uuid: str, stamp: bytes) -> str:
    """A random UUID that carries a few bytes, and a checksum that tells it from any other UUID."""
    if not stamp:
        return uuid
    content, rest = bytearray.fromhex(uuid.replace("-", ""))[:_STAMP_AT], stamp[SHORT_STAMP_BYTES:]
    content[_REST_AT : _REST_AT + len(rest)] = rest
    start = bytes(content) + stamp[:SHORT_STAMP_BYTES]
    return format_uuid(start + digest(_STAMP_SALT + start + rest))


def stamp_in(uuid: str) -> bytes | None:
    content = bytes.fromhex(uuid.replace("-", ""))
    short = content[_STAMP_AT:_CHECK_AT]
    candidates = (short + content[_REST_AT:_VERSION_AT], short)
    return next((stamp for stamp in candidates if stamped(uuid, stamp) == uuid), None)


def filesystem_uuid(namespace_uuid: str) -> str:
    """Ties a filesystem to the namespace it was made on, so that an older one showing through is told apart."""
    digits = digest(_UUID_SALT + namespace_uuid.encode()).hex()
    return f"{digits[:8]}-{digits[8:12]}-8{digits[13:16]}-8{digits[17:20]}-{digits[20:32]}"


def uuids_of(namespace: Namespace) -> set[str]:
    of_filesystems = (volume.signature.uuid for volume in namespace.volumes if volume.signature)
    of_info_block = spellings(namespace.info_uuid) if namespace.info_uuid else ()
    return {uuid.lower() for uuid in (namespace.label_uuid, *of_info_block, *of_filesystems) if uuid}


def is_own_filesystem(namespace: Namespace, volume: Volume) -> bool:
    return bool(volume.signature and namespace.uuid and volume.signature.uuid == filesystem_uuid(namespace.uuid))


def in_order(regions: tuple[Region, ...]) -> tuple[Region, ...]:
    return tuple(sorted(regions, key=lambda r: (r.rank, r.socket is None, r.socket or 0, r.address or 0, r.key)))


def is_derived_uuid(uuid: str) -> bool:
    """Whether filesystem_uuid could have given it. No mkfs chooses a version 8 UUID by itself."""
    return bool(re.fullmatch(r"[0-9a-f]{8}-[0-9a-f]{4}-8[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}", uuid))


def lasting_id(region: Region, namespace: Namespace) -> str:
    """A namespace without a UUID is the only one of its label-less region, and goes by the region's key."""
    return namespace.uuid or region.key


def indexes_at_boot(region: Region, starts: Iterable[int]) -> dict[int, int]:
    """For each start, the Y of namespaceX.Y after a boot.

    The kernel compares addresses from their least significant byte up (cmp_dpa), so this isn't their order in memory.
    """

    def sort_key(offset: int) -> bytes:
        return ((region.address or 0) + offset).to_bytes(8, "little")

    return {start: index for index, start in reversed(list(enumerate(sorted(starts, key=sort_key))))}
