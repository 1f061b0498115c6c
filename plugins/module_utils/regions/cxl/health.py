"""What `cxl list` knows of the devices' health, in the validator's words."""

from __future__ import annotations

from typing import Iterator

from ...contracts.checks import Result
from ...contracts.health import ModuleReading
from ...layout.declared import Layout
from ...model.cxl import BACKEND, cxl_of
from ...model.node import Module, Node


def add_to(reading: ModuleReading, module: Module, node: Node) -> ModuleReading:
    """The reader has put the readings into the module. This adds what a module has no place for."""
    cxl = cxl_of(node)
    device = next((d for d in cxl.devices if module.dev and module.dev in (d.module, d.dev)), None)
    if not device or not (device.health or cxl.stored):
        return reading
    return reading._replace(
        health_reason=device.health_reason,
        socket=device.socket if reading.socket is None else reading.socket,
        size=device.ram_size + device.pmem_size,
    )


def region_shortfalls(node: Node, layout: Layout) -> Iterator[tuple[str, Result]]:
    if BACKEND in node.backends or layout.cxl_regions:
        from . import judging  # only a node with CXL pays for compiling this

        yield from judging.shortfalls(node, layout)
