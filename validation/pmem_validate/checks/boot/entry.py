"""boot-entry: each mount comes back at the next boot as it is now."""

from __future__ import annotations

from typing import Final, Iterable, Iterator

from .....plugins.module_utils.contracts.checks import NODE, Result
from .....plugins.module_utils.matching.shortfalls import RUN_SITE
from .....plugins.module_utils.model.node import Mount
from ...facts import Facts
from ...options import Options
from ...result import Finding, passed, unprivileged, worst_of
from ...targets import Scope, Target
from ..layout import is_in_service
from . import devices, mount_options
from .configuration import BootConfiguration, BootEntry

CHECK: Final = "boot-entry"
_ADD_ENTRY = "Declare it in pmem_namespaces and run site.yml, or add it to /etc/fstab by UUID."


def judge(target: Target, mount: Mount, facts: Facts, options: Options, boot: BootConfiguration) -> Result:
    entry = boot.entry_for(mount.path, target.boot_entry)
    if entry is None or entry.why_idle:
        return _not_mounted_at_boot(target, entry)
    if entry.line.device != target.device and not facts.privileged:
        return unprivileged(f"look for {entry.line.source}").result
    problems = list(devices.of_source(target, entry, facts.node))
    if entry.line.device == target.device:
        problems += devices.of_layers(target, facts, boot)
        problems += mount_options.problems(target, mount, entry, facts, options, boot)
    if "nofail" not in entry.line.options and "noauto" not in entry.line.options:
        summary = f"{entry.place} lacks nofail, so a missing module stops the boot"
        remedy = mount_options.mend(target, entry, "Put nofail among its options")
        problems.append(Result("warn", "boot-entry-blocks-boot", summary, remedy))
    return worst_of(problems) or passed(f"{entry.place} mounts it at boot")


def _not_mounted_at_boot(target: Target, entry: BootEntry | None) -> Result:
    """An undeclared mount may be an application's, which mounts it as it starts."""
    if entry is None:
        summary, remedy = "nothing mounts it at boot", RUN_SITE if target.is_provisioned else _ADD_ENTRY
    else:
        summary = f"nothing mounts it at boot: {entry.why_idle}"
        remedy = f"Undo that in {entry.place}."
        if target.is_mended_by_site and "noauto" in entry.line.options:
            remedy = "Run site.yml, without noauto in mount_options."
    is_wanted_so = target.declared is not None and "noauto" in target.declared.mount_options
    return Result("fail" if target.is_provisioned and not is_wanted_so else "warn", "no-boot-entry", summary, remedy)


def of_whole_node(scope: Scope, findings: Iterable[Finding]) -> Iterator[Finding]:
    """A node is not certified if a reboot would leave nothing to certify."""
    gone = {f.target for f in findings if f.id == CHECK and f.result[:2] == ("warn", "no-boot-entry")}
    if scope.whole_node and gone and all(target.title in gone for target in scope.targets if is_in_service(target)):
        summary = "none of the node's persistent memory would be in use after a reboot"
        remedy = (
            "Declare the mounts in pmem_namespaces and run site.yml, or add them to /etc/fstab by UUID. "
            "If an application mounts them as it starts, accept this with --waive boot-entry."
        )
        yield Finding(CHECK, NODE, Result("fail", "no-boot-entry", summary, remedy))
