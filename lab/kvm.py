"""Whether KVM can be used."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from .image import cache_directory

PROBE_SECONDS = 15


def kvm_works(kernel: Path) -> bool:
    """Inside some virtual machines /dev/kvm opens and its guests never get going, so boot one to see."""
    if os.environ.get("DAXREADY_KVM") == "0" or not os.access("/dev/kvm", os.R_OK | os.W_OK):
        return False
    verdict = cache_directory() / "kvm"
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    if not verdict.exists() or not verdict.read_text().startswith(boot):
        verdict.write_text(f"{boot} {'works' if _boots(kernel) else 'fails'}")
    return verdict.read_text().endswith("works")


def _boots(kernel: Path) -> bool:
    # With no root disk the kernel panics as soon as it has started, which ends QEMU.
    machine = ["-machine", "q35", "-accel", "kvm", "-cpu", "host", "-m", "512M", "-nodefaults", "-display", "none"]
    command = ["qemu-system-x86_64", *machine, "-no-reboot", "-kernel", str(kernel), "-append", "panic=-1"]
    try:
        ended = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PROBE_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return ended.returncode == 0
