"""Everything that is read before any check runs."""

from __future__ import annotations

import os
import sys
from typing import Any, Iterator, Mapping, NamedTuple

from ...plugins.module_utils.adapters import blocks, host, state, sysfs
from ...plugins.module_utils.base.errors import InputError
from ...plugins.module_utils.base.files import list_directory, read_attribute
from ...plugins.module_utils.base.json_text import of_type, parse_json
from ...plugins.module_utils.commands.reading import read_node, with_surroundings
from ...plugins.module_utils.layout import variables
from ...plugins.module_utils.layout.declared import Layout
from ...plugins.module_utils.matching.audit import Audit, audit
from ...plugins.module_utils.model.node import Mount, Node
from ..common.surroundings import has_dram_as_pmem, stored_layout
from . import probe
from .jobs import as_result, within
from .options import Options, UsageError

KEPT_CERTIFICATE = f"{state.DIRECTORY}/certificate.json"


class History(NamedTuple):
    """What the kept certificate knew of the modules."""

    dirty_shutdowns: Mapping[str, int] = {}  # by id
    handles: tuple[int, ...] = ()  # the slots that have held a module


class Facts(NamedTuple):
    node: Node = Node()
    layout: Layout | None = None
    layout_source: str | None = None
    audit: Audit = Audit((), ())
    stacked: Mapping[str, tuple[Mount, ...]] = {}  # a volume's device -> mounts of device-mapper or md on top of it
    cpu: probe.Cpu = probe.Cpu()
    history: History = History()
    privileged: bool = True
    numa_nodes: int = 1
    dram_as_pmem: bool = False  # the kernel's memmap=SIZE!START

    @property
    def unseen_handles(self) -> list[int]:
        """Each certificate hands these on, so that a module stays missing until it is back."""
        return sorted(set(self.history.handles) - {module.handle for module in self.node.modules})

    @property
    def declares_none(self) -> bool:
        return self.layout is not None and all(entry.absent for entry in self.layout.entries)


def gather(options: Options) -> Facts:
    given = None if options.layout is None else read_layout(options.layout)
    try:
        facts = within(options.timeout, lambda: _read_against(given, options))
    except Exception as error:
        facts = Facts(Node(host.read(), unknown=(f"reading the node: {as_result(error).summary}",)))
    return facts._replace(
        cpu=probe.read_cpu(options.timeout),
        history=parse_history(read_attribute(KEPT_CERTIFICATE) or ""),
        privileged=os.geteuid() == 0,
        numa_nodes=sum(name[4:].isdigit() for name in list_directory(sysfs.NUMA_NODES)),
        dram_as_pmem=has_dram_as_pmem(),
    )


def read_layout(path: str) -> Layout:
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb") as file:
            stored = parse_json(file.read())
    except OSError as error:
        raise UsageError(f"--layout: {path} can't be read: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"--layout: {path} is not JSON: {error}") from None
    is_record = isinstance(stored, dict) and "format" in stored
    declared = stored.get("declared") if is_record else stored
    if not isinstance(declared, dict) or (declared and not any(name.startswith("pmem_") for name in declared)):
        raise UsageError(f"--layout: {path} holds neither pmem_* variables nor a layout like {state.RECORD}")
    try:
        return variables.parse(declared)
    except InputError as error:
        raise UsageError(f"--layout: {error}") from None


def _read_against(layout: Layout | None, options: Options) -> Facts:
    node, source = read_node(find_users=bool(options.scratch)), options.layout
    if layout is None and node.record.declared is not None:
        try:
            layout, source = stored_layout(node), state.RECORD
        except InputError as error:
            node = node._replace(unknown=(*node.unknown, f"{state.RECORD} holds no valid layout: {error}"))
    volumes = [volume.device for namespace in node.namespaces for volume in namespace.volumes]
    facts = Facts(node, layout, source, stacked={device: tuple(_mounts_above(device, node)) for device in volumes})
    # A part that can't be read would look like a part that is missing.
    if layout is None or node.unknown:
        return facts
    return facts._replace(audit=audit(with_surroundings(node, layout), layout))


def _mounts_above(device: str, node: Node) -> Iterator[Mount]:
    for holder in list_directory(f"{blocks.BLOCK_DEVICES}/{os.path.basename(device)}/holders"):
        number = read_attribute(f"{blocks.BLOCK_DEVICES}/{holder}/dev")
        yield from (mount._replace(source=f"/dev/{holder}") for mount in node.mounts if mount.device_number == number)
        yield from _mounts_above(holder, node)


def parse_history(text: str) -> History:
    """Without a readable certificate there is no history, as on a new node."""
    try:
        kept: Any = parse_json(text)
        modules = kept["topology"]["modules"]
        counted = [module for module in modules if module["id"] and module["dirty_shutdowns"] is not None]
        counts = {of_type(str, module["id"]): of_type(int, module["dirty_shutdowns"]) for module in counted}
        handles = [module["handle"] for module in modules if module["handle"] is not None]
        handles += kept["topology"]["unseen_handles"]
        return History(counts, tuple(sorted({of_type(int, handle) for handle in handles})))
    except (ValueError, KeyError, TypeError, AttributeError):
        return History()
