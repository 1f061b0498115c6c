"""A node's hardware, as a QEMU command line."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20
LABEL_AREA = 128 << 10  # as on an Optane module
MODULE_CAPACITY = 4096 * MIB
MEDIA_BYTES = MODULE_CAPACITY + 2 * MIB  # the labels are at the end, and QEMU wants a multiple of 2 MiB
MODULE_SLOTS = (0, 1)  # a module's slot is also its socket and its NUMA node

# Hardening and self-tests cost most of an emulated boot, and a lab guest needs neither.
KERNEL_OPTIONS = (
    "root=/dev/vda rw console=ttyS0 quiet net.ifnames=0 mitigations=off no5lvl init_on_alloc=0 "
    "cryptomgr.notests audit=0 apparmor=0 lsm=capability norandmaps no_timer_check tsc=reliable nowatchdog "
    "initcall_blacklist=tracer_init_tracefs,trace_eval_init,init_kprobe_trace systemd.show_status=0 "
    # With two emulated CPUs the kernel now and then panics while it patches itself at boot. It then boots again.
    "panic=1"
)


@dataclass(frozen=True)
class Hardware:
    name: str
    image: str
    port: int = 0
    slots: tuple[int, ...] = MODULE_SLOTS
    labels: bool = True
    virtio_pmem: bool = False  # the slots hold virtio-pmem devices instead of NVDIMMs
    unarmed: tuple[int, ...] = ()  # slots whose module says that it can't keep what is written
    replaced: tuple[int, ...] = ()  # slots whose first module has been swapped for another
    hide_hypervisor: bool = False


def media_file(directory: Path, slot: int) -> Path:
    return directory / f"module{slot}.img"


def command_line(hardware: Hardware, directory: Path, kvm: bool) -> list[str]:
    image = Path(hardware.image)
    options = [
        ("-machine", "q35,nvdimm=on,nvdimm-persistence=mem-ctrl,sata=off,usb=off"),
        ("-accel", "kvm" if kvm else "tcg,thread=multi"),
        ("-cpu", _cpu(hardware, kvm)),
        ("-smp", "2,sockets=2"),
        ("-m", "2G,slots=4,maxmem=64G"),
        ("-kernel", str(image / "kernel")),
        ("-initrd", str(image / "initramfs")),
        ("-append", f"{KERNEL_OPTIONS} systemd.hostname={hardware.name}"),
        ("-drive", f"file={_escaped(directory / 'root.qcow2')},if=virtio"),
        ("-netdev", f"user,id=net,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:{hardware.port}-:22"),
        ("-device", "virtio-net-pci,netdev=net,romfile="),
        ("-display", "none"),
        ("-serial", f"file:{directory / 'console.log'}"),
        ("-pidfile", str(directory / "pid")),
    ]
    for node in MODULE_SLOTS:
        options += [
            ("-object", f"memory-backend-ram,id=ram{node},size=1G"),
            ("-numa", f"node,nodeid={node},cpus={node},memdev=ram{node}"),
        ]
    size = MEDIA_BYTES if hardware.labels else MODULE_CAPACITY
    for slot in hardware.slots:
        path = _escaped(media_file(directory, slot))
        options += [
            ("-object", f"memory-backend-file,id=media{slot},mem-path={path},size={size},share=on,align=2M"),
            ("-device", _memory_device(hardware, slot)),
        ]
    return ["qemu-system-x86_64", "-nodefaults", "-daemonize", *(word for option in options for word in option)]


def _cpu(hardware: Hardware, kvm: bool) -> str:
    # Emulated, the "fast" string instructions move one byte at a time.
    model = "host" if kvm else "max,-erms,-fsrm"
    return f"{model},-hypervisor" if hardware.hide_hypervisor else model


def _memory_device(hardware: Hardware, slot: int) -> str:
    if hardware.virtio_pmem:
        return f"virtio-pmem-pci,memdev=media{slot}"
    labels = f",label-size={LABEL_AREA}" if hardware.labels else ""
    unarmed = ",unarmed=on" if slot in hardware.unarmed else ""
    # Without a fixed slot, a module's labels stop matching when its neighbour is removed.
    # QEMU makes the serial number from its own slot number.
    qemu_slot = slot + len(MODULE_SLOTS) if slot in hardware.replaced else slot
    return f"nvdimm,memdev=media{slot},node={slot},slot={qemu_slot}{labels}{unarmed}"


def _escaped(path: Path) -> str:
    return str(path).replace(",", ",,")
