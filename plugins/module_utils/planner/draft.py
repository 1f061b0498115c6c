"""A plan being written, and the operator's consent that it draws on."""

from __future__ import annotations

from ..layout.declared import Layout
from ..matching.binding import Binding
from ..model.identity import uuids_of
from ..model.node import Namespace, Node, Region
from ..model.refusal import Refusal
from .plan import Action, Step


class Draft:
    def __init__(self, node: Node, layout: Layout) -> None:
        self.node = node
        self.layout = layout
        self.steps: list[Step] = []
        self.refusals: list[Refusal] = []
        self.warnings: list[str] = []
        self.used_consent: set[str] = set()
        self.removed: set[str] = set()  # namespaces, by dev
        self.estimated = False

    def add(self, stage: str, *actions: Action) -> None:
        self.steps.extend(Step(stage, action, self.estimated) for action in actions)

    def refuse(self, code: str, found: str, remedy: str) -> None:
        self.refusals.append(Refusal(code, found, remedy))

    def consent_for(self, region: Region, namespace: Namespace, wanted: Binding | None = None) -> str | None:
        """The narrowest item of pmem_allow_destroy that covers a namespace."""
        covering = [
            namespace.name,
            wanted.name if wanted and not wanted.guessed else None,
            *sorted(uuids_of(namespace)),
            # Consent by a filesystem's UUID must outlast the erasing of that filesystem.
            self.node.record.removing.get(namespace.uuid or ""),
            None if region.socket is None else f"socket:{region.socket}",
            "all",
        ]
        return next((item for item in covering if item and item in self.layout.allow_destroy), None)

    def use_consent(self, region: Region, namespace: Namespace, wanted: Binding | None = None) -> str | None:
        consent = self.consent_for(region, namespace, wanted)
        if consent:
            self.used_consent.add(consent)
        return consent


def how_to_consent(region: Region, namespace: Namespace, wanted: Binding | None = None) -> str:
    by_name = wanted.name if wanted and not wanted.guessed else namespace.name
    item = by_name or namespace.uuid or ("all" if region.socket is None else f"socket:{region.socket}")
    return f'add "{item}" to pmem_allow_destroy'
