"""Plans the namespaces stage: what is removed, labelled and created, region by region."""

from __future__ import annotations

from typing import Sequence

from ..base.units import exact_size, format_size
from ..layout import naming
from ..matching import drift, sizes
from ..matching.binding import Binding
from ..model.contents import contents_of, is_blank, is_factory_raw, users_of
from ..model.node import Namespace, Region, Volume
from . import space
from .actions import Convert, Create, Destroy, Enable, Finish, InitialiseLabels
from .draft import Draft, how_to_consent
from .removal import drop_traces, remove

STAGE = "namespaces"


def plan_namespaces(draft: Draft, wanted: Sequence[Binding]) -> list[Binding]:
    """Returns those that will exist afterwards, each with its namespace as it is or as it is expected to be."""
    kept: list[Binding] = []
    requests: list[space.Request] = []
    for w in wanted:
        if w.entry.absent:
            _plan_absent(draft, w, wanted)
        elif w.namespace and _can_keep(draft, w, w.namespace, wanted):
            kept.append(w)
        else:
            requests.append(space.request_for(w))
    requests = [request for request in requests if _is_large_enough(draft, request)]
    _check_dram(draft, requests)
    labelled = _plan_labels(draft, requests, kept)
    for region in draft.node.regions:
        here = [request for request in requests if request.wanted.region.dev == region.dev]
        declared = [w for w in kept if w.region.dev == region.dev]
        if region.labels == "present" or region.dev in labelled:
            kept += _fill_region(draft, region, here, declared)
        elif here and region.labels == "unsupported":
            kept += _fill_label_less(draft, region, here, declared)
    return kept


def _plan_absent(draft: Draft, w: Binding, wanted: Sequence[Binding]) -> None:
    namespace = w.namespace
    if namespace and namespace.dev in draft.removed:
        return
    if not namespace or is_factory_raw(w.region, namespace):
        drop_traces(draft, STAGE, w.name, None)
        for leftover in w.region.namespaces:
            if leftover.name == naming.unfinished_name(w.name):
                _remove_leftover(draft, w.region, leftover)
    elif not is_shared(draft, w, [other for other in wanted if not other.entry.absent]):
        why = "is to be torn down" if draft.layout.teardown else "is declared absent"
        remove(draft, w.region, namespace, why, wanted=w, if_blank=True)


def is_shared(draft: Draft, w: Binding, others: Sequence[Binding]) -> bool:
    """Refuses to destroy a namespace of which another entry names a partition."""
    sharing = [o.name for o in others if o.name != w.name and o.namespace and o.namespace == w.namespace]
    if sharing:
        found = f"{w.name} shares its namespace with {', '.join(sharing)}."
        draft.refuse("shared-namespace", found, "daxready removes and formats whole namespaces only.")
    return bool(sharing)


def _can_keep(draft: Draft, w: Binding, namespace: Namespace, wanted: Sequence[Binding]) -> bool:
    half_removed = namespace.uuid in draft.node.record.removing and draft.consent_for(w.region, namespace, w)
    if not namespace.enabled and not half_removed:
        draft.add(STAGE, Enable(namespace))
        return True
    found = drift.differences(w, namespace) if namespace.enabled else ["is half removed"]
    if namespace.mode == "raw" and not found and not _is_raw_in_service(draft, w, namespace):
        found = ["is raw, not fsdax"]
    if w.region.labels == "uninitialised" and not found and _neighbours(w, wanted):
        found = [f"fills {w.region.dev}, where {', '.join(_neighbours(w, wanted))} must fit too"]
    if not found:
        return True
    why = " and ".join(found)
    if w.entry.uuid:
        remedy = "Declare it as it is; or remove it with state: absent, and declare a new one by name."
        draft.refuse("differs", f"{w.name} {why}, and `uuid` ties the entry to this very namespace.", remedy)
        return True
    if not is_factory_raw(w.region, namespace):
        otherwise = "To keep it, declare it as it is; export.yml writes that."
        remove(draft, w.region, namespace, why, wanted=w, otherwise=otherwise)
    return False


def _neighbours(w: Binding, wanted: Sequence[Binding]) -> list[str]:
    return [o.name for o in wanted if o.region.dev == w.region.dev and not o.namespace and not o.entry.absent]


def _is_raw_in_service(draft: Draft, w: Binding, namespace: Namespace) -> bool:
    if namespace.uuid in draft.node.record.removing:
        return False
    if drift.is_applications(w, namespace, draft.node):
        return bool(w.entry.uuid or namespace.name) or not is_blank(namespace)
    return drift.kept_volume(w, namespace, draft.node) is not None


def _is_large_enough(draft: Draft, request: space.Request) -> bool:
    if request.size is None or request.size >= request.smallest:
        return True
    entry, shape = request.wanted.entry, request.shape
    holds_xfs = shape.mode != "devdax" and entry.filesystem in (None, "xfs")
    purpose = "XFS with 2 MiB stripes" if holds_xfs else f"{shape.mode} at {format_size(shape.align or 4096)} alignment"
    asked = format_size(entry.size.of(request.wanted.region.size) if entry.size else 0)
    found = f"{request.wanted.name}: {asked} is too small for {purpose} on {request.wanted.region.dev}."
    remedy = f"The minimum is size: {exact_size(request.smallest)}" + ("; ext4 needs less." if holds_xfs else ".")
    draft.refuse("too-small", found, remedy)
    return False


def _check_dram(draft: Draft, requests: Sequence[space.Request]) -> None:
    in_dram = [request for request in requests if request.shape.map == "mem"]
    if not in_dram:
        return
    staying = [n for n in draft.node.namespaces if n.dev not in draft.removed]
    new = sum(request.size or 0 for request in in_dram)
    for region in {request.wanted.region for request in in_dram if request.size is None}:
        here = [request for request in requests if request.wanted.region == region]
        placed = space.place(region, here, [n for n in region.namespaces if n in staying and n.mode != "raw"])
        new += sum(p.size for p in placed or () if p.request.size is None and p.request.shape.map == "mem")
    needed = sizes.page_structures(new + sum(n.size for n in staying if n.map == "mem"))
    host = draft.node.host
    if needed > host.memory // 2 or sizes.page_structures(new) > host.memory_available:
        found = (
            f"map: mem would take {format_size(needed)} of DRAM for page structures; this node has "
            f"{format_size(host.memory)}, {format_size(host.memory_available)} of it available."
        )
        draft.refuse("not-enough-dram", found, "Write map: dev, which keeps them on the persistent memory.")


def _plan_labels(draft: Draft, requests: Sequence[space.Request], kept: Sequence[Binding]) -> set[str]:
    """Labels belong to modules, so every region that shares one is affected. Returns the regions labelled."""
    labelled: set[str] = set()
    asking = {request.wanted.region.dev for request in requests}
    for region in draft.node.regions:
        interrupted = region.key in draft.node.record.formatting and (
            region.labels != "present" or not region.namespaces
        )
        if region.dev in labelled or not (interrupted or (region.labels == "uninitialised" and region.dev in asking)):
            continue
        group = _sharing_modules(region, draft.node.regions)
        labelled.update(member.dev for member in group)
        for member, namespace in ((r, n) for r in group for n in r.namespaces):
            keeper = next((w for w in kept if w.namespace == namespace), None)
            if keeper:
                found = f"Labels for {region.dev} would discard {keeper.name}, which is on the same modules."
                draft.refuse("shared-modules", found, f"Declare nothing new on {region.dev}, or remove {keeper.name}.")
            elif namespace.dev not in draft.removed and not is_factory_raw(member, namespace):
                remove(draft, member, namespace, f"would be discarded by labels on {member.dev}")
            draft.removed.add(namespace.dev)
        draft.add(STAGE, InitialiseLabels(group))
    return labelled


def _sharing_modules(region: Region, regions: Sequence[Region]) -> tuple[Region, ...]:
    modules = set(region.modules)
    for _ in regions:
        modules.update(module for other in regions if modules & set(other.modules) for module in other.modules)
    return tuple(other for other in regions if other == region or modules & set(other.modules))


def _fill_label_less(draft: Draft, region: Region, requests: list[space.Request], kept: list[Binding]) -> list[Binding]:
    request = requests[0]
    whole = request.size is None or region.size - request.size < sizes.granule(region, request.shape.align)
    if len(requests) + len(kept) > 1 or not whole:
        names = ", ".join(sorted([r.wanted.name for r in requests] + [w.name for w in kept]))
        found = f"{region.dev} has no label area, so it holds one namespace that fills it; declared: {names}."
        draft.refuse("label-less", found, "Declare one namespace for it, without a size.")
    elif region.size < request.smallest:
        draft.refuse("no-space", space.describe_shortage(region, requests, []), "Choose ext4, or filesystem: none.")
    else:
        draft.add(STAGE, Convert(region, request.wanted.name, request.shape))
        return [_expected(request, region.size)]
    return []


def _fill_region(draft: Draft, region: Region, requests: list[space.Request], kept: list[Binding]) -> list[Binding]:
    if not requests:
        return []
    finished, requests = _take_up_leftovers(draft, region, requests)
    declared = [w.namespace for w in (*kept, *finished) if w.namespace]
    others = [n for n in region.namespaces if n.dev not in draft.removed and n.dev not in {d.dev for d in declared}]
    in_the_way = _in_the_way(draft, region, requests, declared, others)
    for namespace in in_the_way:
        remove(draft, region, namespace, "is in the way")
    others = [namespace for namespace in others if namespace not in in_the_way]
    placements = space.place(region, requests, declared + others)
    if placements is None:
        _refuse_shortage(draft, region, requests, declared, others)
        return finished
    for request, size in placements:
        draft.add(STAGE, Create(region, request.wanted.name, size, request.shape))
    return finished + [_expected(request, size) for request, size in placements]


def _take_up_leftovers(
    draft: Draft, region: Region, requests: list[space.Request]
) -> tuple[list[Binding], list[space.Request]]:
    """A namespace that an interrupted run left under its temporary name is finished, or else made again."""
    finished, remaining = [], []
    leftovers = [n for n in region.namespaces if n.name.endswith(naming.UNFINISHED) and n.dev not in draft.removed]
    for request in requests:
        w = request.wanted
        mine = [n for n in leftovers if n.name == naming.unfinished_name(w.name)]
        leftovers = [n for n in leftovers if n not in mine]
        complete = [n for n in mine if n.enabled and (n.mode, n.map, n.align) == request.shape]
        ready = next((n for n in complete if not (drift.differences(w, n) or n.users or n.mounts)), None)
        for leftover in mine:
            if leftover != ready:
                _remove_leftover(draft, region, leftover)
        if ready:
            draft.add(STAGE, Finish(region, ready, w.name))
            finished.append(w._replace(namespace=_expected_namespace(w.name, request.shape, ready.size, ready)))
        else:
            remaining.append(request)
    return finished, remaining


def _remove_leftover(draft: Draft, region: Region, leftover: Namespace) -> None:
    """One that is still raw can have held nothing of its own. A complete one might be somebody's."""
    is_debris = leftover.mode == "raw" and not any(volume.signature for volume in leftover.volumes)
    if users_of(leftover) or not (is_debris or is_blank(leftover)):
        remove(draft, region, leftover, "has the name of a half-made namespace")
    else:
        draft.removed.add(leftover.dev)
        draft.add(STAGE, Destroy(region, leftover, leftover.name, None, None))


def _in_the_way(
    draft: Draft, region: Region, requests: list[space.Request], declared: list[Namespace], others: list[Namespace]
) -> list[Namespace]:
    """Consent permits and never causes: undeclared namespaces go only when the declared ones don't fit beside them."""

    def fits_without(gone: list[Namespace]) -> bool:
        return space.place(region, requests, declared + [n for n in others if n not in gone]) is not None

    permitted = [n for n in sorted(others, key=lambda n: (n.start or 0, n.dev)) if draft.consent_for(region, n)]
    begun = [namespace for namespace in permitted if namespace.uuid in draft.node.record.removing]
    if fits_without(begun) or not fits_without(permitted):
        return begun
    if any(request.size is None for request in requests):
        return permitted
    for namespace in list(permitted):
        if namespace not in begun and fits_without([n for n in permitted if n != namespace]):
            permitted.remove(namespace)
    return permitted


def _refuse_shortage(
    draft: Draft, region: Region, requests: list[space.Request], declared: list[Namespace], others: list[Namespace]
) -> None:
    found = space.describe_shortage(region, requests, declared + others)
    if others and space.place(region, requests, declared) is not None:
        held = "; ".join(f"{n.title} ({n.mode}, {format_size(n.size)}) holds {contents_of(n)}" for n in others)
        consents = " and ".join(how_to_consent(region, n) for n in others if not draft.consent_for(region, n))
        remedy = f"To keep what is there, declare it; export.yml writes that. To destroy it, {consents}."
        draft.refuse("in-the-way", f"{found} Undeclared, and in the way: {held}.", remedy)
    else:
        holders = f" or that of {', '.join(n.title for n in declared)}" if declared else ""
        draft.refuse("no-space", found, f"Lower the sizes{holders}, or declare fewer namespaces.")


def _expected(request: space.Request, size: int) -> Binding:
    return request.wanted._replace(
        namespace=_expected_namespace(request.wanted.name, request.shape, size), guessed=False
    )


def _expected_namespace(name: str, shape: sizes.Shape, size: int, leftover: Namespace | None = None) -> Namespace:
    """What it will hold can't be seen yet, so it is taken to be blank; the next stage looks."""
    usable = sizes.usable(size, shape)
    volumes = () if shape.mode == "devdax" else (Volume(f"the device of {name}", usable),)
    dev, start = (leftover.dev, leftover.start) if leftover else (f"new {name}", None)
    return Namespace(
        dev, shape.mode, size, usable, name, start=start, map=shape.map, align=shape.align, volumes=volumes
    )
