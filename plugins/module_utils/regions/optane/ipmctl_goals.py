"""ipmctl's commands that preview, write and cancel goals."""

from __future__ import annotations

from ...base.errors import NodeError
from . import ipmctl, ipmctl_tables
from . import ipmctl_output as output
from .model import APPDIRECT, NOT_INTERLEAVED, PendingGoal, Preview, SocketGoal

WRITE_SECONDS = 600.0
_LESS_THAN_DRAM = 93  # one of ipmctl's error numbers
_MEMORY_TYPES = {APPDIRECT: "AppDirect", NOT_INTERLEAVED: "AppDirectNotInterleaved"}


def preview_command(goal: SocketGoal) -> tuple[str, ...]:
    """Never add -f or -o nvmxml: with either, ipmctl doesn't ask, and writes the goal."""
    return ("ipmctl", "create", *_request(goal))


def create_command(goal: SocketGoal) -> tuple[str, ...]:
    return ("ipmctl", "create", "-f", "-o", "nvmxml", *_request(goal))


def delete_command(socket: int) -> tuple[str, ...]:
    return ("ipmctl", "delete", "-goal", "-socket", str(socket))


def _request(goal: SocketGoal) -> tuple[str, ...]:
    return (
        *("-u", "B", "-goal", "-socket", str(goal.socket)),
        f"MemoryMode={goal.memory_percent}",
        f"Reserved={goal.reserved_percent}",
        f"PersistentMemoryType={_MEMORY_TYPES[goal.mode]}",
    )


def preview(goal: SocketGoal) -> Preview:
    """Answers ipmctl's prompt with no. That changes nothing, and works while there are namespaces. Never raises."""
    command = preview_command(goal)
    try:
        completed = ipmctl.run(command, answer="n\n")
        errors = output.error_numbers(completed.stdout)
        if completed.status > 0 and errors:
            return Preview(objection=output.gist(completed.stdout), less_than_dram=_LESS_THAN_DRAM in errors)
        offered = ipmctl.understand(command, completed, ipmctl_tables.preview)
    except NodeError as error:
        return Preview(unknown=str(error))
    return offered._replace(write_restricted=_write_restricted([part.module for part in offered.modules]))


def _write_restricted(modules: list[str]) -> tuple[str, ...]:
    """ipmctl itself looks at the modules' access policy only when it writes."""
    try:
        return ipmctl.ask(
            ("ipmctl", "show", "-o", "nvmxml", "-dimm", ",".join(modules), "-cap"), output.write_restricted
        )
    except NodeError:
        return ()  # a build that can't show the policy may still write the goal


def create(goal: SocketGoal) -> tuple[PendingGoal, ...]:
    """This wipes the namespace labels of the socket's modules at once, not at the reboot. Returns what is pending."""
    said = ipmctl.ask(create_command(goal), str, WRITE_SECONDS)
    if output.error_numbers(said) or "<Error" in said:
        raise NodeError(f"ipmctl reported an error ({output.gist(said)}).")
    return pending_on(goal.socket)


def delete(socket: int) -> None:
    """The labels don't come back."""
    said = ipmctl.ask(delete_command(socket), str, WRITE_SECONDS)
    if pending_on(socket):
        raise NodeError(f"ipmctl did not cancel the goal of socket {socket} ({output.gist(said)}).")


def pending_on(socket: int) -> tuple[PendingGoal, ...]:
    return tuple(part for part in ipmctl.read_pending() if part.socket == socket)
