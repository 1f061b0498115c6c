"""The causes of the checks that Bats runs."""

from __future__ import annotations

from ..entry import Check, Explanation, Family

FAMILY = Family(
    "The recipe, and your own checks",
    "validation.md",
    {
        "extent-hint": Explanation(
            "The XFS has no extent size hint of 2 MiB, so files that grow bit by bit may get 4 KiB pages. This is "
            "only a warning.",
            "Run `xfs_io -c 'extsize 2m' PATH` on the mount point. It applies to new files.",
        ),
        "no-dax-option": Explanation(
            "The mount lacks the option `dax`, so only files with the DAX attribute bypass the page cache. This is "
            "only a warning.",
            "If every file should use DAX, add `dax` in `/etc/fstab`, unmount the filesystem and mount it again.",
        ),
        "discard": Explanation(
            "The filesystem is mounted with `discard`, which is for SSDs and has no use on persistent memory. This is "
            "only a warning.",
            "Take `discard` out of its options in `/etc/fstab` and `mount_options`, and mount it again.",
        ),
        "atime": Explanation(
            "The filesystem is mounted without `noatime`, so reading a file also writes to the device. This is only a "
            "warning.",
            "Run `mount -o remount,noatime PATH`, and add `noatime` in `/etc/fstab`.",
        ),
        "site-check": Explanation(
            "One of your own tests in `/etc/daxready/checks.d` failed. The summary is the last line that it printed.",
            "Follow the test's own remedy, or read the file that the certificate names.",
        ),
    },
    checks=(
        Check("extent-hint", order=160, judged_by="recipe"),
        Check("mount-options", order=170, judged_by="recipe"),
        "site-NAME",
    ),
    risk="No, these only cost speed. For one of your own checks, that depends on what it tests.",
)
