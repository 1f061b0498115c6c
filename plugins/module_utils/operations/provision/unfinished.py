"""What other operations see of a run of site.yml or teardown.yml that did not end."""

from __future__ import annotations

from typing import Iterator

from ...model.identity import lasting_id
from ...model.node import Node
from ...model.refusal import Refusal
from ...model.unfinished import Touch, Unfinished

_FORBIDDEN: frozenset[Touch] = frozenset({"scratch", "clear-errors", "interrupt", "mount"})


def read(node: Node) -> Iterator[Unfinished]:
    """Another's write would void the evidence by which the next run goes on, or put data where zeros are expected."""
    record = node.record
    begun = {*record.created, *record.formatting, *record.removing, *record.reformatting}
    for region in node.regions:
        for namespace in region.namespaces:
            if lasting_id(region, namespace) in begun:
                refusal = Refusal(
                    "provisioning-unfinished",
                    f"An interrupted run was making, formatting or removing {namespace.title}.",
                    "Run site.yml or teardown.yml again, with the same variables.",
                )
                yield Unfinished("provision", refusal, _FORBIDDEN, namespace.dev)
