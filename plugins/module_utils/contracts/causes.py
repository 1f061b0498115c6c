"""Every cause that a check can give. They are released: operators group nodes by them and alert on them."""

from __future__ import annotations

from typing import Literal, NewType, Union

# fmt: off
CouldNotLook = Literal[
    "control-failed", "faults-not-counted", "filesystem-full", "internal-error", "io-error", "missing-tool",
    "mount-hidden", "no-such-check", "no-such-scratch", "no-such-target", "probe-died", "probe-not-run", "read-only",
    "scratch-in-use", "sigbus", "simulated-memory", "suite-broken", "timed-out", "tool-failed", "unprivileged",
]
DoesNotApply = Literal[
    "absent", "application-owned", "emulated-cpu", "namespace-disabled", "no-dax", "no-dax-wanted", "no-firmware-data",
    "no-health-data", "no-layout", "not-scratch", "other-filesystem", "passive", "site-skip", "small-pages-declared",
    "system-ram",
]
OfLayout = Literal[
    "device-missing", "device-renumbered", "filesystem-dead", "filesystem-errors", "module-missing", "mounted-over",
    "namespace-unused", "no-persistent-memory", "no-regions", "node-unreadable", "not-mounted", "nothing-to-certify",
    "region-disabled", "region-missing", "selinux-unlabelled",
]
OfModule = Literal[
    "controller-hot", "controller-temperature-alarm", "dirty-shutdown", "failed-arm", "failed-flush", "failed-map",
    "failed-restore", "failed-save", "health-critical", "health-fatal", "health-non-critical", "health-non-functional",
    "health-unknown", "media-hot", "module-disabled", "module-locked", "module-unconfigured", "population-violation",
    "sensors-unread", "smart-event", "spares-alarm", "spares-low", "temperature-alarm", "worn-out",
]
OfFirmware = Literal["firmware-mixed", "firmware-old", "firmware-unknown"]
OfRegion = Literal["bad-blocks", "data-lost", "domain-unknown", "not-persistent", "numa-unknown", "region-read-only"]
OfInterleave = Literal["capacity-unmapped", "interleave-unknown", "mixed-sizes", "not-interleaved", "uneven-channels"]
OfFastPath = Literal[
    "block-size", "dax-inactive", "device-without-dax", "direct-io-cached", "filesystem-without-dax", "fragmented",
    "kernel-small-pages", "mapping-misaligned", "max-sectors", "mounted-noalign", "mounted-without-dax",
    "namespace-alignment", "no-contrast", "no-map-sync", "partition-misaligned", "raw-namespace", "reflink",
    "sector-namespace", "stores-cached", "stripe-unit", "wrong-bytes",
]
OfBats = Literal["atime", "discard", "extent-hint", "no-dax-option", "site-check"]
OfBoot = Literal[
    "boot-entry-bad-option", "boot-entry-blocks-boot", "boot-entry-by-number", "boot-entry-device-gone",
    "boot-entry-other-device", "boot-entry-without-dax", "boot-loses-setting", "boot-wait-short", "no-boot-entry",
]
OfCxl = Literal["cxl-device-missing", "cxl-geometry", "cxl-not-at-boot", "cxl-region-missing"]
OfRamTier = Literal[
    "ram-demotion", "ram-from-firmware", "ram-full", "ram-misplaced", "ram-movable", "ram-not-allowed",
    "ram-not-at-boot", "ram-not-movable", "ram-offline", "ram-shares-node", "ram-wrong-node",
]
OfReboot = Literal[
    "link-changed", "mount-changed", "mount-not-back", "no-pattern", "not-rebooted", "owner-changed", "pattern-lost",
    "scratch-left",
]
OfPerformance = Literal[
    "below-floor", "emulated", "interrupted", "measurement-failed", "no-reference", "not-measured",
    "slower-than-peers", "tiny-profile", "unreadable-results",
]
# fmt: on
StopState = Literal["unreachable", "refused", "reboot-required", "error"]  # why a host left the play early
RefusalCode = NewType("RefusalCode", str)  # the check `layout` passes on the code of what `matching` finds

Cause = Union[
    CouldNotLook, DoesNotApply, OfLayout, OfModule, OfFirmware, OfRegion, OfInterleave, OfFastPath, OfBats, OfBoot,
    OfCxl, OfRamTier, OfReboot, OfPerformance, StopState, RefusalCode,
]  # fmt: skip

# These stand in every later certificate, until the operator acknowledges them.
LASTING: tuple[Cause, ...] = ("dirty-shutdown", "device-renumbered", "module-missing", "data-lost")
