"""What a namespace holds, and who uses it."""

from __future__ import annotations

from .node import Namespace, Region, Volume


def is_blank(namespace: Namespace) -> bool:
    """Safety rule 1. A devdax or disabled namespace has no volumes, and so is never blank."""
    if len(namespace.volumes) != 1 or namespace.users or namespace.mounts or not namespace.enabled:
        return False
    (volume,) = namespace.volumes
    return volume.readable and not volume.signature and not volume.written_samples


def is_factory_raw(region: Region, namespace: Namespace) -> bool:
    """What the kernel shows on blank modules without labels: nobody made it."""
    return region.labels != "present" and namespace.mode == "raw" and is_blank(namespace)


def users_of(namespace: Namespace) -> list[str]:
    return sorted({*namespace.users, *(user for volume in namespace.volumes for user in volume.mount_users)})


def contents_of(namespace: Namespace) -> str:
    if not namespace.enabled:
        return "contents that can't be seen while it is disabled"
    if not namespace.volumes:
        return "an application's contents, which can't be judged"
    return "no data" if is_blank(namespace) else " and ".join(map(describe_volume, namespace.volumes))


def describe_volume(volume: Volume) -> str:
    if not volume.readable:
        return f"contents that can't be read on {volume.device}"
    if not volume.signature:
        return f"data in no known format on {volume.device}"
    kind = f"{volume.signature.type} filesystem" if volume.signature.is_filesystem else volume.signature.type
    mounted = f", mounted at {volume.mounts[0].path}" if volume.mounts else ""
    return f"the {kind} on {volume.device}{mounted}"
