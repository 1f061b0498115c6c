"""When the probe must stay away from a namespace."""

from __future__ import annotations

from typing import Sequence

from ....plugins.module_utils.model.node import Namespace, Node
from ..result import CouldNotRun


def require_safe_to_probe(namespaces: Sequence[Namespace], node: Node, maps_a_file: bool) -> None:
    # Allocating over a bad block would clear it, and loading from one can stop the machine.
    if any(node.region_of(namespace).is_damaged_in(namespace) for namespace in namespaces):
        raise CouldNotRun(
            "bad-blocks", "not tested, because it has bad blocks", "Follow the remedy of the check bad-blocks."
        )
    if maps_a_file and any(node.region_of(namespace).is_simulated for namespace in namespaces):
        summary = "not tested, because a DAX file mapping on nfit_test crashes the kernel"
        raise CouldNotRun("simulated-memory", summary, "Use --passive, or the NVDIMMs that QEMU emulates.")
    if "ndctl" not in node.host.tools:
        summary = "not tested, because ndctl is needed to check for bad blocks first"
        raise CouldNotRun("missing-tool", summary, "Install the package ndctl.")
