"""The CXL part of a plan, being written."""

from __future__ import annotations

from typing import Hashable, NamedTuple, Sequence

from ...layout.declared import Layout
from ...model.codes import RefusalCode
from ...model.cxl import CxlRegion, cxl_of
from ...model.node import Node, Region
from ...model.refusal import Refusal
from ...planner.permits.consent import Permits
from ...planner.plan import Action, Reason
from ...planner.ram.uses import DaxUse

TOOL_RELEASE = "the release of cxl"  # a question, like the next two


class LabelsOf(NamedTuple):
    serial: int


class UsersOf(NamedTuple):
    dax: str


class CxlDraft:
    def __init__(self, node: Node, layout: Layout, permits: Permits) -> None:
        self.node, self.layout, self.permits = node, layout, permits
        self.now = self.after = cxl_of(node)  # `after` follows the steps
        # A reboot may come between any two steps, so the boot's settings are stored between these two lists: when the
        # old labels are gone, and before anything that may need a reboot.
        self.clearing: list[Action] = []
        self.building: list[Action] = []
        self.refusals: list[Refusal] = []
        self.warnings: list[str] = []
        self.questions: set[Hashable] = set()
        self.replaced: dict[str, Reason] = {}
        self.expected: list[Region] = []
        self.given_up: set[str] = set()
        self.successors: dict[str, str | None] = {}
        self.ram: list[DaxUse] = []

    @property
    def has_tool(self) -> bool:
        return "cxl" in self.node.host.tools

    def refuse(self, code: RefusalCode, found: str, remedy: str) -> None:
        self.refusals.append(Refusal(code, found, remedy))

    def kernel_region(self, region: CxlRegion) -> Region | None:
        """The same region as ndctl knows it."""
        return next((other for other in self.node.regions if other.dev == region.dev), None)

    def ask_for_labels(self, serials: Sequence[int]) -> None:
        for serial in serials:
            area = self.now.label_areas.get(serial)
            if area is None and self.has_tool:
                self.questions.add(LabelsOf(serial))
            elif area is None:
                self.warnings.append(
                    "daxready can read what the CXL devices hold only after the tool cxl is installed."
                )
            elif area.problem:
                found = f"The labels of the CXL device {serial:#x} can't be read: {area.problem}."
                self.refuse("unknown", found, "daxready changes nothing until it can read them. See `dmesg`.")

    def users_in_the_way(self, name: str, dax: str) -> tuple[Refusal, ...]:
        if dax not in self.now.users:
            self.questions.add(UsersOf(dax))
        if not self.now.users.get(dax):
            return ()
        found = f"The CXL region {name} (/dev/{dax}) is in use by {', '.join(self.now.users[dax])}."
        return (Refusal("in-use", found, "Stop whatever uses it, and run again."),)
