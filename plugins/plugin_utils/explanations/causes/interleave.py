"""The causes of the check interleave."""

from __future__ import annotations

from ..entry import Check, Explanation, Family

FAMILY = Family(
    "Bandwidth on Optane servers",
    "regions.md",
    {
        "not-interleaved": Explanation(
            "A socket's DIMMs are in several regions instead of one, so each region has only a part of the bandwidth. "
            "This is only a warning.",
            "If you want that, set `pmem_region_mode: appdirect_not_interleaved`. Otherwise set `pmem_region_mode: "
            "appdirect`, which erases the socket and needs consent and a reboot.",
        ),
        "uneven-channels": Explanation(
            "A socket's DIMMs are spread unevenly over its memory controllers, which costs bandwidth. This is only a "
            "warning.",
            "Fill the same channels on each memory controller, as the server's manual shows.",
        ),
        "mixed-sizes": Explanation(
            "A socket has DIMMs of different sizes, so they can't be fully interleaved. This is only a warning.",
            "Give each socket DIMMs of one size.",
        ),
        "capacity-unmapped": Explanation(
            "A part of the DIMMs' capacity is neither App Direct nor Memory Mode, so nothing can use it. The goal, "
            "the CPU's memory limit or the BIOS's limit on regions leaves it out. This is only a warning.",
            "If you want that, set `pmem_reserved_percent` as the remedy says. Otherwise follow the remedy; a new "
            "goal erases the socket.",
        ),
        "interleave-unknown": Explanation(
            "ipmctl could not tell how the DIMMs are interleaved. This is only a warning.",
            "Run the validator as root, with an ipmctl that is at least as new as the DIMMs' firmware.",
        ),
    },
    checks=(Check("interleave", order=70, is_passive=True),),
    risk="No. These only cost bandwidth or capacity. A new goal destroys the socket's namespaces, so copy the data "
    "off before you fix one.",
)
