"""A pattern at the start of a devdax that was named as scratch."""

from __future__ import annotations

from ....plugins.module_utils.adapters.host.usage import Usage
from ....plugins.module_utils.base.units import HUGE_PAGE, KIB
from ....plugins.module_utils.contracts.checks import Result
from ....plugins.module_utils.model.node import Namespace, Node
from ..checks.guards import require_safe_to_probe
from ..result import CouldNotRun
from . import pattern
from .notes import Scratch
from .snapshot import FIND_NAMESPACE, find_namespace

_SIZE = 64 * KIB


def read_unused(namespace: Namespace, node: Node, seconds: float) -> bytes:
    """The bytes that a pattern takes the place of. Raises CouldNotRun unless they may be written now."""
    users = Usage(node.mounts).add_to(namespace).users
    if users:
        raise CouldNotRun("scratch-in-use", f"it is in use by {', '.join(users)}", "Stop what uses it.")
    return _read(namespace, node, seconds)


def store(scratch: Scratch, namespace: Namespace, seconds: float) -> None:
    _write(namespace, pattern.from_seed(scratch.seed, _SIZE), seconds)


def judge(scratch: Scratch, node: Node, seconds: float) -> Result:
    return pattern.judge(pattern.from_seed(scratch.seed, _SIZE), _read(_find(scratch, node), node, seconds))


def clear(scratch: Scratch, node: Node, seconds: float) -> None:
    """Puts the old bytes back, unless somebody has written there since. Raises CouldNotRun if it must wait."""
    namespace = find_namespace(scratch.namespace, node)
    if namespace and namespace.enabled and (namespace.mode != "devdax" or namespace.system_ram):
        return  # it has been given another use
    namespace = _find(scratch, node)
    original = bytes.fromhex(scratch.original or "")
    found = read_unused(namespace, node, seconds)
    if found != original and holds_nothing_newer(found, pattern.from_seed(scratch.seed, _SIZE), original):
        _write(namespace, original, seconds)


def holds_nothing_newer(found: bytes, stored: bytes, original: bytes) -> bool:
    """Line by line, since storing or restoring may have been cut short."""
    lines = zip(pattern.lines_of(found), pattern.lines_of(stored), pattern.lines_of(original))
    return len(found) == len(original) and all(line in (ours, old) for line, ours, old in lines)


def _find(scratch: Scratch, node: Node) -> Namespace:
    namespace = find_namespace(scratch.namespace, node)
    if not namespace or not namespace.device or namespace.mode != "devdax":
        raise CouldNotRun("device-missing", "the devdax with the test pattern can't be found", FIND_NAMESPACE)
    return namespace


def _read(namespace: Namespace, node: Node, seconds: float) -> bytes:
    if namespace.system_ram:
        raise CouldNotRun("system-ram", "it is in use as system RAM", "Leave it out of pmem_validate_scratch.")
    require_safe_to_probe((namespace,), node, maps_a_file=False)
    return pattern.copy_out(str(namespace.device), namespace.align or HUGE_PAGE, _SIZE, seconds)


def _write(namespace: Namespace, content: bytes, seconds: float) -> None:
    pattern.stream_in(str(namespace.device), namespace.align or HUGE_PAGE, content, seconds)
