"""The probe under perf: its call stacks, folded, and the share of them that is in a page fault."""

from __future__ import annotations

import os
import re
from collections import Counter
from typing import Sequence

from ...plugins.module_utils.base import commands
from ...plugins.module_utils.base.errors import NodeError
from ...plugins.module_utils.contracts.benchmark import FAULT_FRAMES, PROGRAM_FRAME
from ..common.probe_output import Load
from . import probe
from .points import Point
from .probe import Share

# The software clock needs no hardware counter, so it works in a virtual machine. The odd rate avoids the timer's beat.
_SAMPLING = ("--event=cpu-clock", "--freq=499", "-g")
_LEAVE_NOTHING = ("--no-buildid", "--no-buildid-cache")  # or perf fills ~/.debug
_KERNEL_START = 1 << 63
_UNKNOWN = "[unknown]"


def profile(point: Point, shares: Sequence[Share], seconds: float) -> Load:
    recording = os.memfd_create("perf")
    commands.inherited_descriptors.append(recording)
    try:
        path = f"/proc/self/fd/{recording}"
        record = probe.tethered(["perf", "record", "--quiet", *_SAMPLING, *_LEAVE_NOTHING, f"--output={path}", "--"])
        figures = probe.load(point.groups[0], shares, point.block, seconds, point.options, record)
        script = commands.attempt(probe.tethered(["perf", "script", f"--input={path}", "--fields=pid,tid,ip,sym"]))
    finally:
        commands.inherited_descriptors.remove(recording)
        os.close(recording)
    if script.status:
        raise NodeError(f"perf failed: {probe.describe_failure(script)}")
    stacks = fold(script.stdout)
    figures["folded"] = "".join(f"{';'.join(stack)} {count}\n" for stack, count in sorted(stacks.items()))
    figures["fault_share"] = fault_share(stacks)
    return figures


def fold(script: str) -> Counter[tuple[str, ...]]:
    """Counts the stacks of the working threads, outermost frame first. The main thread only starts and ends them."""
    stacks: Counter[tuple[str, ...]] = Counter()
    for sample in re.split(r"\n\s*\n", script.strip()):
        thread = re.match(r"\s*(\d+)/(\d+)", sample)
        if thread and thread[1] != thread[2]:
            frames = re.findall(r"^\s+([0-9a-f]+) (\S+)", sample[thread.end() :], re.MULTILINE)
            in_kernel = [name for address, name in reversed(frames) if int(address, 16) >= _KERNEL_START]
            stacks[(PROGRAM_FRAME, *in_kernel)] += 1
    return stacks


def fault_share(stacks: Counter[tuple[str, ...]]) -> float:
    if not stacks:
        raise NodeError("perf took no sample of the load")
    if {frame for stack in stacks for frame in stack[1:]} == {_UNKNOWN}:
        raise NodeError("the kernel hides its functions' names; set the sysctl kernel.kptr_restrict to 0 or 1")
    return sum(count for stack, count in stacks.items() if FAULT_FRAMES.intersection(stack)) / sum(stacks.values())
