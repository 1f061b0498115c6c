"""What ipmctl prints only as text: a preview, and the BIOS's tables. Raises ValueError for what it can't read."""

from __future__ import annotations

import re

from .ipmctl_output import error_numbers, size
from .model import Platform, Preview, PreviewedModule

_HEADING = "The following configuration will be applied:"
_PROMPT = "Do you want to continue?"
_CPU_LIMITED = "mapped memory was limited based on the SKU"
_BAD_RATIO = "recommended NM:FM limit"
_FIRST_WITH_CHANNEL_MAPS = 0x11  # of the platform table's revisions
_WITHOUT_MIXED_MODE_FLAG = (0x11, 0x12, 0x31)  # these always allow it, as do the earlier ones


def preview(text: str) -> Preview:
    answer, prompt, _rest = text.partition(_PROMPT)
    if not prompt or "playback mode" in text:
        raise ValueError("it is not a complete preview of this node")
    lines = [line.strip() for line in answer.splitlines()]
    table = [[cell.strip() for cell in line.split("|")] for line in lines if "|" in line]
    if len(table) < 2 or table[0] != ["SocketID", "DimmID", "MemorySize", "AppDirect1Size", "AppDirect2Size"]:
        raise ValueError("there is no table of sizes")
    remarks = [line for line in lines if line.strip("=") and "|" not in line and line != _HEADING]
    errors = [remark for remark in remarks if error_numbers(remark)]
    return Preview(
        modules=tuple(
            PreviewedModule(module, size(memory), size(shared), size(own))
            for _socket, module, memory, shared, own in table[1:]
        ),
        cpu_limited=any(_CPU_LIMITED in remark for remark in remarks),
        bad_ratio=next((remark for remark in remarks if _BAD_RATIO in remark), None),
        notes=tuple(remark for remark in remarks if _CPU_LIMITED not in remark and _BAD_RATIO not in remark),
        objection=" ".join(errors) or None,
    )


def platform(text: str) -> Platform:
    """From the Platform Configuration Attributes Table, PCAT."""
    revision = int(_field(text, "Revision"), 16)
    modes = _field(text, "MemoryModeCapabilities")
    if revision < _FIRST_WITH_CHANNEL_MAPS:
        return Platform()
    formats = re.findall(r"InterleaveFormatSupported\(\d+\): (0x\w+)", text)
    if not formats or len(formats) != int(_field(text, "NumberOfInterleaveFormatsSupported"), 16):
        raise ValueError("its list of interleave formats is incomplete")
    return Platform(
        channel_maps=tuple(int(number, 16) & 0xFFFF for number in formats),
        max_regions=int(_field(text, "-Per CPU Die"), 16) or None,
        mixed_mode=revision in _WITHOUT_MIXED_MODE_FLAG or "MixedMode" in modes,
    )


def controllers_and_channels(text: str) -> tuple[int, int]:
    """From the Platform Memory Topology Table, PMTT: a die's controllers, and a controller's channels."""
    kinds = re.findall(r"---TableType=(\w+)", text)
    dies, controllers, channels = (kinds.count(kind) for kind in ("Die", "iMC", "Channel"))
    if not 0 < dies <= controllers <= channels:
        raise ValueError("it lists no channels")
    return controllers // dies, channels // controllers


def _field(text: str, name: str) -> str:
    match = re.search(rf"^\s*{name}: (.*\S)", text, re.MULTILINE)
    if not match:
        raise ValueError(f"there is no {name}")
    return match[1]
