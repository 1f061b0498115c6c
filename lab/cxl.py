"""A node's CXL hardware: two host bridges, five memory devices and three address windows."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20
LABEL_AREA = 1 * MIB
BRIDGES = (0, 1)  # a bridge's number is also its socket


@dataclass(frozen=True)
class Device:
    serial: int
    bridge: int
    mib: int
    persistent: bool

    @property
    def name(self) -> str:
        return f"{self.serial:#x}"

    def files(self, directory: Path) -> dict[Path, int]:
        """The media and the label area, with their sizes. A volatile device has neither."""
        if not self.persistent:
            return {}
        return {directory / f"cxl-{self.name}.img": self.mib * MIB, directory / f"cxl-{self.name}.labels": LABEL_AREA}


# QEMU emulates every access to these, so they are small. The first two together are just enough for XFS.
DEVICES = (
    Device(0x1001, bridge=0, mib=512, persistent=True),
    Device(0x1002, bridge=0, mib=512, persistent=True),
    Device(
        0xD1CE000000001003, bridge=1, mib=256, persistent=True
    ),  # too large for a signed integer, as real ones can be
    Device(0x2001, bridge=1, mib=256, persistent=False),
    Device(0x2002, bridge=1, mib=256, persistent=False),
)


def machine_properties() -> str:
    """A window for each bridge, and one that interleaves both."""
    properties = ["cxl=on"]
    for window, bridges in enumerate([(0,), (1,), (0, 1)]):
        properties += [f"cxl-fmw.{window}.targets.{place}=bridge{bridge}" for place, bridge in enumerate(bridges)]
        properties.append(f"cxl-fmw.{window}.size=4G")
    properties.append("cxl-fmw.2.interleave-granularity=4k")
    return ",".join(properties)


def options(directory: Path, missing: tuple[str, ...], moved: bool) -> list[tuple[str, str]]:
    """`moved` puts each bridge's devices into its ports in the reverse order."""
    found = []
    for bridge in BRIDGES:
        found.append(("-device", f"pxb-cxl,id=bridge{bridge},bus=pcie.0,bus_nr={32 + 32 * bridge},numa_node={bridge}"))
        devices = [device for device in DEVICES if device.bridge == bridge]
        for number, device in enumerate(reversed(devices) if moved else devices):
            port = f"port{bridge}.{number}"
            found.append(
                ("-device", f"cxl-rp,id={port},bus=bridge{bridge},port={number},chassis={bridge},slot={number}")
            )
            if device.name not in missing:
                found += _device_options(device, port, directory)
    return found


def _device_options(device: Device, port: str, directory: Path) -> list[tuple[str, str]]:
    media, labels = f"media-{device.name}", f"labels-{device.name}"
    common = f"cxl-type3,bus={port},sn={device.serial}"
    if not device.persistent:
        return [
            ("-object", f"memory-backend-ram,id={media},size={device.mib}M"),
            ("-device", f"{common},volatile-memdev={media}"),
        ]
    backends = [
        ("-object", f"memory-backend-file,id={name},mem-path={escaped(path)},size={size},share=on")
        for name, (path, size) in zip((media, labels), device.files(directory).items())
    ]
    return [*backends, ("-device", f"{common},persistent-memdev={media},lsa={labels}")]


def escaped(path: Path) -> str:
    """For a QEMU option."""
    return str(path).replace(",", ",,")
