"""What the module pmem_reboot does on the node, right before Ansible reboots it."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple

from ...apply.gate import Gate
from ...layout.declared import Layout
from ...model.refusal import Refusal, Refused
from ...planner.effects import Effects
from ...planner.plan import Step
from ..entry import Result, enter
from ..reading import read_node
from . import unfinished


class Reboot(NamedTuple):
    def describe(self) -> str:
        return "reboot the node"

    def effects(self) -> Effects:
        return Effects(reboots=True)


def announce(parameters: Mapping[str, Any], check_mode: bool = False) -> Result:
    """Waits for any other run. From then on none can start, so the reboot cuts off nobody's work."""

    def admit(_layout: Layout) -> Result:
        node = read_node(find_users=False, with_sensors=False)
        if node.unknown:  # it may hide work that a reboot would harm
            raise Refused(*(Refusal("unknown", f"{problem}.", "Fix that, and run again.") for problem in node.unknown))
        Gate(node, parameters["operation"]).admit(Step("regions", Reboot()))
        unfinished.note(is_coming=True)
        return {"changed": False}

    def cancel(_layout: Layout) -> Result:
        unfinished.note(is_coming=False)
        return {"changed": False}

    if parameters["cancel"]:
        return enter("boot", parameters, cancel)
    return enter(parameters["operation"], parameters, admit)
