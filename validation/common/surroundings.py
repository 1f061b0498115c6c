"""What both programs read beside the node's picture."""

from __future__ import annotations

from ...plugins.module_utils.base.files import read_attribute
from ...plugins.module_utils.layout import variables
from ...plugins.module_utils.layout.declared import Layout
from ...plugins.module_utils.model.emulation import sets_dram_aside
from ...plugins.module_utils.model.node import Node


def has_dram_as_pmem() -> bool:
    return sets_dram_aside(read_attribute("/proc/cmdline") or "")


def stored_layout(node: Node) -> Layout | None:
    """The layout that the node was last provisioned with. Raises InputError if the record holds a faulty one."""
    return None if node.record.declared is None else variables.parse(node.record.declared)
