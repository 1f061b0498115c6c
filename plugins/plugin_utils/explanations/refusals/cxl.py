"""Refusals about CXL regions."""

from __future__ import annotations

from ..entry import Explanation, Family

FAMILY = Family(
    "CXL regions",
    "cxl.md",
    {
        "cxl-device-missing": Explanation(
            "The node has no CXL device with a serial number that a region needs. daxready never assembles a part of "
            "a region.",
            "Compare the entry with `cxl list -Mu`, and check the device. If it is gone for good, change the entry's "
            "`serials`, or set `state: absent`.",
        ),
        "cxl-unusable": Explanation(
            "A CXL device or region can't be used as declared. For example, the device has no capacity of that type, "
            "it is disabled, or a region that was assembled later is in the way.",
            "Do what the message says.",
        ),
        "cxl-no-window": Explanation(
            "Firmware sets aside windows of addresses for CXL regions. None of them leads to these devices in this "
            "order, with this granularity and enough room. Or a pmem region needs the window to itself. Or the kernel "
            "is too old to make this type of region.",
            "Use the order or the granularity that the message gives. `cxl list -DTu -d root` shows the windows.",
        ),
        "cxl-not-ours": Explanation(
            "The devices are in another region, which firmware made or may have made. daxready never destroys such a "
            "region.",
            "Declare the region as it is (`export.yml` writes that), or change it in the BIOS.",
        ),
        "cxl-geometry-unknown": Explanation(
            "The devices hold namespaces that daxready did not make, and nothing says with which geometry they were "
            "written. The region may have been rebuilt by hand for them. A wrong one scrambles the data, so "
            "daxready doesn't try any.",
            "Assemble the region by hand as it was first made, check its files, and run again.",
        ),
        "cxl-wrong-geometry": Explanation(
            "A CXL region has, or would get, another granularity, size or address than its data was written with. That "
            "scrambles the data, and a write would damage it. Consent by name or by `all` doesn't cover this.",
            "If the BIOS's settings or the node's memory have changed, put them back. If somebody assembled the region "
            "by hand, unmount it and take it apart as the message says, which keeps the data. Then run again.",
        ),
        "cxl-not-erasable": Explanation(
            "`retire.yml` can't erase persistent CXL devices, so it erases nothing on this node.",
            "Remove the CXL regions with `state: absent`, and sanitise each device by hand.",
        ),
    },
)
