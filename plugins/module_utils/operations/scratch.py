"""The one guard of scratch writes: those of the checks, the acceptance test and the benchmark (safety rule 7)."""

from __future__ import annotations

from typing import Iterator, Mapping, NamedTuple, Sequence

from ..apply.gate import Gate
from ..contracts.causes import Cause
from ..contracts.checks import Result
from ..matching.targets import to_overwrite
from ..model.node import Namespace, Node
from ..model.ram import RAM_USER
from ..model.refusal import Refusal, Refused
from ..model.unfinished import Operation
from ..planner.effects import Effects, Loss
from ..planner.permits.consent import permit_for_scratch
from ..planner.plan import Step
from ..planner.unfinished import obstacles

# A certificate has words of its own for these.
_CAUSES: Mapping[str, Cause] = {
    "media-errors": "bad-blocks",
    "missing-tools": "missing-tool",
    "in-use": "scratch-in-use",
}


class WriteScratch(NamedTuple):
    """Overwrite a devdax, or make files on the mounts of other namespaces."""

    devices: tuple[Loss, ...] = ()
    mounted: tuple[Namespace, ...] = ()

    def describe(self) -> str:
        return "write scratch data"

    def effects(self) -> Effects:
        return Effects(destroys=self.devices, adds_files_to=self.mounted)


def admit(
    node: Node, operation: Operation, namespaces: Sequence[Namespace], words: Sequence[str] = (), maps: bool = True
) -> None:
    """Call this under the lock, right before each write. Raises NodeError, and Refused for what the picture shows.

    `words` are what the operator has named as scratch. `maps` says whether a scratch file will be mapped.
    """
    require_sound(node, namespaces, maps)
    devices = [namespace for namespace in namespaces if namespace.mode == "devdax"]
    for device in devices:
        if device.users or device.system_ram:
            found = f"{device.title} is in use by {', '.join(device.users) or RAM_USER}."
            raise Refused(Refusal("in-use", found, "Stop what uses it, or don't name it as scratch."))
    write = WriteScratch(
        tuple(Loss("scratch", node.region_of(device), device) for device in devices),
        tuple(namespace for namespace in namespaces if namespace not in devices),
    )
    permits = tuple(filter(None, (permit_for_scratch(node, words, device) for device in devices)))
    Gate(node, operation).admit(Step("filesystems", write, permits=permits))


def require_sound(node: Node, namespaces: Sequence[Namespace], maps: bool = True) -> None:
    """Raises Refused unless it is safe even to read them through a mapping."""
    for namespace in namespaces:
        for refusal in _faults(node, namespace, maps):
            raise Refused(refusal)


def _faults(node: Node, namespace: Namespace, maps: bool) -> Iterator[Refusal]:
    region, title = node.region_of(namespace), namespace.title
    if not (namespace.enabled and namespace.device):
        yield Refusal("disabled", f"{title} is disabled.", f"Run `ndctl enable-namespace {namespace.dev}`.")
    if region.is_damaged_in(namespace):  # allocating over one would clear it, and loading one can stop the machine
        yield Refusal("media-errors", f"{title} has bad blocks.", "Follow the remedy of the check bad-blocks.")
    if maps and region.is_simulated and namespace.mode == "fsdax":
        found = f"{title} is on nfit_test, where a DAX file mapping crashes the kernel."
        yield Refusal("simulated-memory", found, "Use the NVDIMMs that QEMU emulates, or a passive run.")
    if "ndctl" not in node.host.tools:
        yield Refusal("missing-tools", "ndctl is needed to check for bad blocks first.", "Install the package ndctl.")


def as_result(refusal: Refusal) -> Result:
    """For a check that was not let through."""
    code, found, remedy = refusal
    return Result("error", _CAUSES.get(code, code), f"not tested: {found.rstrip('.')}", remedy)


def devdax_named(word: str, node: Node) -> Namespace:
    """Raises Refused unless the word names exactly one namespace, and that is a devdax."""
    namespace = to_overwrite(word, node, "The scratch setting")
    if namespace.mode != "devdax":
        # A devdax shows as raw while it is being zeroed.
        unfinished = obstacles(node, "validate", Effects(adds_files_to=(namespace,)))
        found = f"{namespace.title} is named as scratch, but it is in {namespace.mode} mode."
        raise Refused(*unfinished or [Refusal("no-match", found, "Leave it out: only a devdax is named as scratch.")])
    return namespace
