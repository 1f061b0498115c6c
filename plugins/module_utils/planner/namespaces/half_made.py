"""Plans for namespaces that have the temporary name NAME.new. Only the record's UUID shows that one is daxready's."""

from __future__ import annotations

from ...layout import naming
from ...matching import drift
from ...matching.binding import Binding
from ...model.node import Namespace
from ..draft import Draft
from . import hand_over, space
from .actions import Enable, Finish
from .removal import remove


def half_made_for(draft: Draft, binding: Binding) -> list[Namespace]:
    name = naming.unfinished_name(binding.name)
    return [n for n in binding.region.namespaces if n.name == name and n.dev not in draft.removed]


def take_up_half_made(draft: Draft, requests: list[space.Request]) -> tuple[list[Binding], list[space.Request]]:
    """Each is finished, or else removed and made again. Returns the finished ones, and the requests that remain."""
    finished: list[Binding] = []
    remaining = []
    taken: set[str] = set()  # long names can share a temporary one
    for request in requests:
        binding = request.wanted
        candidates = [namespace for namespace in half_made_for(draft, binding) if namespace.dev not in taken]
        ready = next((namespace for namespace in candidates if _is_ready(draft, request, namespace)), None)
        for namespace in candidates:
            if namespace != ready:
                remove_half_made(draft, binding, namespace)
        if ready:
            taken.add(ready.dev)
            finished.append(_finish(draft, binding._replace(guessed=False), ready))
        else:
            remaining.append(request)
    return finished, remaining


def _finish(draft: Draft, binding: Binding, namespace: Namespace) -> Binding:
    if hand_over.is_for_application(binding.entry):
        return hand_over.plan_hand_over(draft, binding, namespace)
    draft.add("namespaces", Finish(binding.region, namespace, binding.name))
    return binding._replace(namespace=namespace._replace(name=binding.name))


def _is_ready(draft: Draft, request: space.Request, namespace: Namespace) -> bool:
    if request.wanted.entry.mode == "devdax" and hand_over.is_being_zeroed(draft, namespace):
        namespace = namespace._replace(**request.shape._asdict())
    is_own = namespace.uuid in draft.node.record.created
    has_shape = namespace.enabled and (namespace.mode, namespace.map, namespace.align) == request.shape
    is_idle = not namespace.users and not namespace.mounts
    return is_own and has_shape and is_idle and not drift.differences(request.wanted, namespace)


def remove_half_made(draft: Draft, binding: Binding, namespace: Namespace) -> None:
    # Consent given as the entry's name covers only a namespace that daxready made for that entry.
    own = binding._replace(guessed=False) if namespace.uuid in draft.node.record.created else None
    permit = draft.permits.on_any_ground(binding.region, namespace, own)
    if own and not permit and (not namespace.enabled or hand_over.is_being_zeroed(draft, namespace)):
        draft.removed.add(namespace.dev)
        draft.add("namespaces", Enable(namespace, is_half_made=True))
        return
    why = (
        "was left unfinished by an interrupted run"
        if own
        else "has the name that daxready gives to an unfinished namespace"
    )
    remove(draft, binding.region, namespace, why, permit, binding=own)
