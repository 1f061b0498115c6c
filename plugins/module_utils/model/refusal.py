"""A reason why a node, or a part of it, is not as declared or may not be changed."""

from __future__ import annotations

from typing import Literal, NamedTuple

from ..base.errors import NodeError

RefusalCode = Literal[
    # The run itself.
    "bad-input", "needs-root", "stage-order", "python-version", "provisioning-unfinished",
    # The node can't be seen whole.
    "unknown", "locked", "disabled", "unaccounted", "region-missing", "unreadable", "missing-tools",
    # The declaration doesn't fit the node.
    "no-regions", "no-match", "no-socket", "unknown-uuid", "unknown-account", "bad-name", "duplicate-name",
    "ambiguous-name", "too-many", "too-small", "no-space", "not-enough-dram", "label-less", "read-only", "differs",
    # Data would be lost, or something would miss it.
    "needs-consent", "foreign-data", "damaged-filesystem", "in-the-way", "shared-namespace", "shared-modules",
    "in-use", "foreign-fstab-line", "needed-at-boot", "cannot-clear", "damage-unrecorded",
    # A mount can't be made as declared.
    "no-uuid", "reflink", "no-dax", "bad-mount-option", "duplicate-mount", "nested-mounts", "mount-point-taken",
    "mount-point-occupied", "bad-mount-point", "unwritable",
    # Regions.
    "no-such-socket", "goal-pending", "goal-unknown", "goal-ignored", "goal-rejected", "labels-unseen",
    "region-unseen", "ipmctl-version", "module-failed", "module-locked", "module-population", "platform",
    "reboot-consent", "reboot-controller", "goal-refused", "module-sku", "uneven-memory-mode",
    # CXL regions.
    "cxl-device-missing", "cxl-unusable", "cxl-no-window", "cxl-not-ours", "cxl-geometry-unknown",
    "cxl-wrong-geometry", "cxl-not-erasable",
    # System RAM.
    "too-movable", "ram-unsupported", "media-errors",
    # Retiring a node.
    "sanitize-consent", "module-frozen", "module-key", "module-busy", "memory-mode", "erasure-unfinished",
    # How a node falls short of its declaration, in a certificate.
    "not-absent", "namespace-missing", "namespace-disabled", "link-missing", "filesystem-missing", "not-mounted",
    "mounted-over", "system-ram", "ram-not-at-boot",
]  # fmt: skip


class Refusal(NamedTuple):
    code: RefusalCode
    found: str  # what is there, and what was wanted
    remedy: str  # the exact way forward

    def __str__(self) -> str:
        return f"{self.found} {self.remedy}"


class Refused(NodeError):
    """Nothing was changed."""

    def __init__(self, *refusals: Refusal) -> None:
        super().__init__("\n".join(map(str, refusals)))
        self.refusals = refusals


NEEDS_ROOT = Refusal(
    "needs-root",
    "Reading and changing persistent memory needs root.",
    "Set `become: true` on the play, or pass --become.",
)
