"""The causes of the checks that write with non-temporal stores."""

from __future__ import annotations

from ..entry import Check, Explanation, Family

FAMILY = Family(
    "Non-temporal stores",
    "concepts.md",
    {
        "stores-cached": Explanation(
            "Non-temporal (streaming) stores stay in this CPU's cache. A program that relies on them alone could lose "
            "data in a power cut.",
            "Make applications flush after such stores (for PMDK, set `PMEM_NO_MOVNT=1`), and ask the CPU's vendor.",
        ),
        "no-contrast": Explanation(
            "The check `cpu-cache-bypass` compares timings, and could not tell cached memory from flushed memory. A "
            "busy node is the usual reason. This is only a warning.",
            "Run the validator again when the node is less busy.",
        ),
        "wrong-bytes": Explanation(
            "The validator wrote a pattern, and read other bytes back. The node may be corrupting data.",
            "Take the node out of service, and have its DIMMs tested.",
        ),
    },
    checks=(Check("nt-store", order=100), Check("cpu-cache-bypass", order=110)),
    risk="Yes, with `wrong-bytes`. With `stores-cached`, only in a power cut. No, with `no-contrast`.",
)
