"""Refusals of scratch writes, the acceptance test and the benchmark."""

from __future__ import annotations

from ..entry import Explanation, Family

FAMILY = Family(
    "Scratch, the acceptance test and the benchmark",
    "validation.md",
    {
        "acceptance-unfinished": Explanation(
            "An acceptance test has stored its patterns, and has not read them back yet. This step would spoil the "
            "test: a write to its devdax, a mount that the boot left out, or a reboot in place of your power cut.",
            "Finish the test with `acceptance.yml`, or cancel it with `sudo pmem-validate --acceptance discard`.",
        ),
        "cannot-test": Explanation(
            "The acceptance test or the benchmark can't use a mount, a device or a directory. The message says why, "
            "for example that a filesystem is full. Or the node has nothing to test.",
            "Fix what the message names, and run again.",
        ),
        "simulated-memory": Explanation(
            "The memory comes from `nfit_test`, the kernel's simulator. Mapping a DAX file there crashes the kernel.",
            "Test on the NVDIMMs that QEMU emulates.",
        ),
        "no-lock": Explanation(
            "`pmem-validate` could not take the node's lock, usually because another daxready run held it for longer "
            "than `--timeout`. So the checks that write scratch data did not run.",
            "Run it again when the other run has ended. A passive run (`--passive`) needs no lock.",
        ),
        "benchmark-running": Explanation(
            "A benchmark is running on the node. It holds the node's lock until it ends, which can take hours.",
            "Wait for it, or stop it with the `kill` command that the message gives. What it has measured is kept.",
        ),
        "reboot-pending": Explanation(
            "Another run is rebooting the node. Work that began now would be cut off.",
            "Run again after the reboot. If that run was killed before it could reboot, this ends after five minutes.",
        ),
    },
)
