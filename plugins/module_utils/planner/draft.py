"""A plan being written, and the operator's consent that it draws on."""

from __future__ import annotations

from ..layout import Layout
from ..model import Namespace, Node, Region, Volume
from ..plan import Action, Refusal, Step
from .wanted import Wanted, uuids_of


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

    def consent_for(self, region: Region, namespace: Namespace, wanted: Wanted | None = None) -> str | None:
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

    def use_consent(self, region: Region, namespace: Namespace, wanted: Wanted | None = None) -> str | None:
        consent = self.consent_for(region, namespace, wanted)
        if consent:
            self.used_consent.add(consent)
        return consent


def how_to_consent(region: Region, namespace: Namespace, wanted: Wanted | None = None) -> str:
    by_name = wanted.name if wanted and not wanted.guessed else namespace.name
    item = by_name or namespace.uuid or ("all" if region.socket is None else f"socket:{region.socket}")
    return f'add "{item}" to pmem_allow_destroy'


def is_blank(namespace: Namespace) -> bool:
    """Safety rule 1. A devdax or disabled namespace has no volumes, and so is never blank."""
    if len(namespace.volumes) != 1 or namespace.users or namespace.mounts or not namespace.enabled:
        return False
    (volume,) = namespace.volumes
    return volume.readable and not volume.signature and not volume.written_samples


def is_factory_raw(region: Region, namespace: Namespace) -> bool:
    """What the kernel shows on blank modules without labels: nobody made it."""
    return region.labels != "present" and namespace.mode == "raw" and is_blank(namespace)


def users_of(namespace: Namespace) -> list[str]:
    return sorted({*namespace.users, *(user for volume in namespace.volumes for user in volume.mount_users)})


def contents_of(namespace: Namespace) -> str:
    if not namespace.enabled:
        return "contents that can't be seen while it is disabled"
    if not namespace.volumes:
        return "an application's contents, which can't be judged"
    return "no data" if is_blank(namespace) else " and ".join(map(describe_volume, namespace.volumes))


def describe_volume(volume: Volume) -> str:
    if not volume.readable:
        return f"contents that can't be read on {volume.device}"
    if not volume.signature:
        return f"data in no known format on {volume.device}"
    kind = f"{volume.signature.type} filesystem" if volume.signature.is_filesystem else volume.signature.type
    mounted = f", mounted at {volume.mounts[0].path}" if volume.mounts else ""
    return f"the {kind} on {volume.device}{mounted}"
