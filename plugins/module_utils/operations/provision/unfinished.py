"""What other operations see of a run of site.yml or teardown.yml that did not end."""

from __future__ import annotations

from typing import Iterator

from ...model.identity import lasting_id
from ...model.node import Node
from ...model.refusal import Refusal
from ...model.unfinished import Touch, Unfinished

# A new namespace may have media errors, which repair.yml has to clear before the run can go on.
_ON_NEW: frozenset[Touch] = frozenset({"scratch"})
_ON_HALF_WRITTEN: frozenset[Touch] = _ON_NEW | frozenset({"clear-errors", "interrupt", "mount"})


def read(node: Node) -> Iterator[Unfinished]:
    """Another's write would void the evidence by which the next run goes on, or put data where zeros are expected."""
    record = node.record
    half_written = {*record.formatting, *record.removing, *record.reformatting}
    for region in node.regions:
        for namespace in region.namespaces:
            identity = lasting_id(region, namespace)
            if identity in half_written or identity in record.created:
                refusal = Refusal(
                    "provisioning-unfinished",
                    f"An interrupted run was making, formatting or removing {namespace.title}.",
                    "Run site.yml or teardown.yml again, with the same variables.",
                )
                forbids = _ON_HALF_WRITTEN if identity in half_written else _ON_NEW
                yield Unfinished("provision", refusal, forbids, namespace.dev)
