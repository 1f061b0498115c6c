"""A failed task's result, as the terminal shows it and as the report takes it."""

from __future__ import annotations

from typing import Any, Mapping

from ..module_utils.contracts.refusals import refusals_in

# Private, but there is no public way: raising AnsibleActionFail would replace `msg`, and bypass `failed_when`.
# An ansible-core without these names at worst prints the message twice.
try:
    from ansible.module_utils._internal._messages import ErrorSummary, Event
except ImportError:  # before ansible-core 2.19, which prints a failure only once anyway
    ErrorSummary = Event = None


def said_once(result: dict[str, Any]) -> dict[str, Any]:
    """Ansible prints a failure's `exception` and then its `msg`. Left to itself, it makes the one from the other."""
    if ErrorSummary and result.get("failed") and result.get("outcome"):
        result["exception"] = ErrorSummary(event=Event(msg=f"The node's outcome is {result['outcome']}; see below."))
    return result


def failure_of(facts: Mapping[str, Any]) -> Any:
    """The fact pmem_failure, or else the failure of the last task that a role ran on the host."""
    failure, last = facts.get("pmem_failure"), facts.get("__pmem_result")
    if not failure and isinstance(last, Mapping) and last.get("failed"):
        failure = {"state": last.get("outcome", "error"), "message": last.get("msg")}
        failure.update(codes=last.get("codes"), msg_lengths=last.get("msg_lengths"))
    if isinstance(failure, Mapping) and failure.get("codes"):
        refusals = refusals_in(str(failure.get("message")), failure["codes"], failure.get("msg_lengths"))
        return {**failure, "refusals": refusals}
    return failure
