"""The causes that only CXL devices and regions have."""

from __future__ import annotations

from ..entry import Explanation, Family

FAMILY = Family(
    "CXL devices",
    "cxl.md",
    {
        "cxl-device-missing": Explanation(
            "The node has no CXL device with a serial number that a region needs, so that region is not assembled.",
            "Check the device, and compare the entry with `cxl list -Mu`. Then run `site.yml`.",
        ),
        "cxl-region-missing": Explanation(
            "A declared CXL region is not assembled, or its devdax is not ready for use.",
            "Run `site.yml`. `journalctl -b -u daxready-cxl` says what went wrong at boot.",
        ),
        "cxl-geometry": Explanation(
            "A CXL region runs with other devices, another order, granularity or address than it should. If its data "
            "was written with another one, what it shows is scrambled.",
            "Write nothing to it. Preview `site.yml` (`--check`), which says what to do.",
        ),
        "cxl-not-at-boot": Explanation(
            "The kernel forgets CXL regions at a reboot, and the next boot would not set this one up as declared.",
            "Run `site.yml`.",
        ),
    },
    checks=("layout", "survives-reboot"),
    risk="Yes, with `cxl-geometry`: writing to such a region destroys its data. With the others, the data is out of "
    "reach, and is lost only if a device has died.",
)
