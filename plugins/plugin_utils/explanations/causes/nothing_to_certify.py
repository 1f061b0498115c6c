"""The causes for which the check layout gives no certificate at all."""

from __future__ import annotations

from ..entry import Explanation, Family

FAMILY = Family(
    "There is nothing to certify",
    "validation.md",
    {
        "no-persistent-memory": Explanation(
            "Linux shows no persistent memory on this machine.",
            "If DIMMs are fitted, check the BIOS, and run `modprobe nfit`. To try daxready without hardware, run "
            "`make demo`.",
        ),
        "no-regions": Explanation(
            "The node has no region, so it has no persistent memory to use. Optane DIMMs that are new or in Memory "
            "Mode are like this.",
            "Create regions with `site.yml` and `pmem_region_mode`. For a node that is meant to have none, declare "
            "`pmem_namespaces: []`.",
        ),
        "nothing-to-certify": Explanation(
            "No namespace is in service, so there is nothing to measure. Or the target that you named is not in "
            "service.",
            "Provision the node with `site.yml`, or mount its filesystems.",
        ),
        "node-unreadable": Explanation(
            "The validator could not read the node's state, for example because ndctl failed.",
            "Run it as root, and fix what the summary names.",
        ),
    },
    checks=("layout",),
    risk="Not on a node that has never had persistent memory in use. If this one has, find out why it is gone before "
    "you change anything.",
)
