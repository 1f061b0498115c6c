"""The probe as a load generator."""

from __future__ import annotations

from typing import Any, NamedTuple, Sequence, cast

from ...plugins.module_utils.base import commands
from ...plugins.module_utils.base.errors import NodeError
from ...plugins.module_utils.base.units import MIB
from ..common.bundle import probe_path
from ..common.probe_output import Load, parse_answer
from .points import WorkerGroup

_SLOWEST_BYTES_A_SECOND = 20 * MIB  # only to set time limits


class Share(NamedTuple):
    """Where one thread works. DRAM has no descriptor."""

    descriptor: int | None
    offset: int = 0


def time_limit(seconds: float, working_set: int) -> float:
    """Leaves time to map or write the working set before the clock starts."""
    return commands.DEFAULT_SECONDS + 2 * seconds + working_set / _SLOWEST_BYTES_A_SECOND


def methods() -> list[str]:
    return list(_ask(["methods"], commands.DEFAULT_SECONDS)["methods"])


def load(
    group: WorkerGroup,
    shares: Sequence[Share],
    block: int,
    seconds: float,
    options: Sequence[str],
    wrapper: Sequence[str] = (),
) -> Load:
    """`wrapper` is a command that runs the probe."""
    arguments = [*options, "--block", str(block), "--align", str(group.workspace.align)]
    arguments += ["--milliseconds", str(max(1, round(seconds * 1000)))]
    for cpu, (descriptor, offset) in zip(group.cpus, shares):
        place = "dram" if descriptor is None else descriptor
        arguments += ["--worker", f"{'any' if cpu is None else cpu},{place},{offset},{group.length}"]
    return cast(Load, _ask(arguments, time_limit(seconds, len(shares) * group.length), wrapper))


def tethered(command: Sequence[str]) -> list[str]:
    """The command, made to die with this process."""
    return [probe_path(), "load", "tether", *command]


def _ask(arguments: Sequence[str], seconds: float, wrapper: Sequence[str] = ()) -> dict[str, Any]:
    completed = commands.attempt([*wrapper, probe_path(), "load", *arguments], seconds)
    if completed.status:
        raise NodeError(f"the probe stopped: {describe_failure(completed)}")
    answer = parse_answer(completed.stdout)
    if not answer:
        raise NodeError("the probe gave no answer")
    return answer


def describe_failure(completed: commands.Completed) -> str:
    if completed.status == -7:
        return "it read a media error (SIGBUS); `ndctl list --media-errors` shows where"
    if completed.status < 0:
        return f"it was killed by signal {-completed.status}"
    return " ".join((completed.stderr or completed.stdout).split("usage:")[0].split())[:500]
