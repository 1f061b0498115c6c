"""Refusals because a mount can't be made as it is declared."""

from __future__ import annotations

from ..entry import Explanation, Family

FAMILY = Family(
    "A mount can't be made as declared",
    "mounts.md",
    {
        "no-uuid": Explanation(
            "The existing filesystem has no UUID, and daxready's fstab lines name filesystems by UUID.",
            "Mount it with an fstab line of your own, or write `filesystem: none`.",
        ),
        "reflink": Explanation(
            "The existing XFS has reflink turned on. Linux before 6.0 doesn't mount that with DAX, and no Linux does "
            "on a partition.",
            "Write `dax: false`, or move the data to a new filesystem. If it is not on a partition, Linux 6.0 or "
            "later also helps.",
        ),
        "no-dax": Explanation(
            "Linux won't mount the existing ext4 with DAX. Its blocks are not 4 KiB, it has the feature "
            "`inline_data`, or its partition doesn't start at a multiple of 4 KiB.",
            "Write `dax: false`, or move the data to a new filesystem.",
        ),
        "bad-mount-option": Explanation(
            "The filesystem rejects an option in `mount_options`, or two options conflict. Or daxready could not try "
            "a new option, and won't leave the first try to the next boot.",
            "Correct the entry's `mount_options`. If an option could not be tried, unmount the filesystem first.",
        ),
        "duplicate-mount": Explanation(
            "On this node, the entries would mount two or more namespaces at the same path.",
            "Give each namespace its own mount point, for example with `{index}` or `{name}` in it.",
        ),
        "nested-mounts": Explanation(
            "One declared mount point lies inside another. Or an fstab line without `nofail` mounts something inside "
            "a declared mount point, so the boot would stop when the memory is missing.",
            "Choose mount points that don't lie inside each other, or add `nofail` to the line that the message names.",
        ),
        "mount-point-taken": Explanation(
            "Something else is mounted at the declared path, or another line of `/etc/fstab` mounts something there.",
            "Unmount it and remove its line, or declare another mount point. If the line is for a namespace that you "
            "no longer declare, declare that with `state: absent` or at another path.",
        ),
        "mount-point-occupied": Explanation(
            "The mount point is a directory with files in it. A mount would hide them.",
            "Move the files out of the directory, or declare another mount point.",
        ),
        "bad-mount-point": Explanation(
            "The mount point is a system directory, is not a directory at all, or lies inside a network mount.",
            "Declare another mount point.",
        ),
    },
)
