"""Plans the clearing of media errors: only those that the controller has on record, and only with a permit."""

from __future__ import annotations

from typing import Iterator, NamedTuple, Sequence

from ...base.quoting import quoted
from ...base.units import format_size
from ...layout.declared import Layout
from ...matching.targets import namespaces_meant
from ...model.damage import Damage, bad_spans, info_block, inside
from ...model.identity import lasting_id
from ...model.node import Namespace, Node, Region
from ...model.refusal import Refusal
from ...planner.effects import Loss
from ...planner.namespaces.removal import in_use
from ...planner.permits.consent import Permit, permit_to_clear_errors

_MAKE_AGAIN = "Copy the readable data to another place, remove the namespace with state: absent, and declare it again."


class Clear(NamedTuple):
    region: Region
    namespace: Namespace
    damage: Damage  # as recorded, without what is no longer bad
    permit: Permit

    @property
    def loss(self) -> Loss:
        return Loss("clear-errors", self.region, self.namespace)

    def describe(self) -> str:
        size = format_size(sum(span.length for span in self.damage.spans))
        paths = " and ".join(mount.path for mount in self.namespace.mounts)
        return f"clear {size} of media errors in {self.damage.name}" + (f", with {paths} unmounted" if paths else "")


class RepairPlan(NamedTuple):
    steps: list[Clear]
    refusals: list[Refusal]
    warnings: list[str]


def obstacles_to_repair(node: Node, layout: Layout) -> list[Refusal]:
    """What can be seen before the scrub, which may take hours."""
    if "ndctl" not in node.host.tools:
        return [Refusal("missing-tools", "Media errors can't be listed without ndctl.", "Install the package ndctl.")]
    if node.unknown:
        return [Refusal("unknown", f"{problem}.", "Fix that, and run again.") for problem in node.unknown]
    return [refusal for word in layout.allow_clear_errors for refusal in _unclear_consent(word, node)]


def _unclear_consent(word: str, node: Node) -> Iterator[Refusal]:
    meant = namespaces_meant(word, node)
    if not meant:
        names = ", ".join(node.title_of(namespace) for namespace in node.namespaces) or "none"
        found = f"pmem_allow_clear_errors lists {quoted(word)}, but this node has no such namespace. It has: {names}."
        yield Refusal("no-match", found, "Correct the name, or choose the node with --limit.")
    elif len(meant) > 1:
        found = f"pmem_allow_clear_errors lists {quoted(word)}, but {len(meant)} namespaces have that name."
        yield Refusal("ambiguous-name", found, f"List a UUID instead: {' or '.join(n.uuid or n.dev for n in meant)}.")


def plan_repair(node: Node, layout: Layout, recorded: Sequence[Damage]) -> RepairPlan:
    plan = RepairPlan([], obstacles_to_repair(node, layout), [])
    for region in node.regions:
        for namespace in region.namespaces:
            permit = permit_to_clear_errors(node, layout, namespace)
            if permit:
                _plan_namespace(plan, region, namespace, permit, recorded)
    return plan


def _plan_namespace(
    plan: RepairPlan, region: Region, namespace: Namespace, permit: Permit, recorded: Sequence[Damage]
) -> None:
    bad, identity = bad_spans(region, namespace), lasting_id(region, namespace)
    if not bad:
        plan.warnings.append(
            f"pmem_allow_clear_errors lists {permit.consent}, which has no media errors. Remove it from the list."
        )
        return
    damage = next((each.cut_to(bad) for each in recorded if each.identity == identity), None)
    if not damage or damage.spans != bad:
        found = f"{namespace.title} has media errors that are not in the damage record on the controller yet."
        plan.refusals.append(Refusal("damage-unrecorded", found, "Run repair.yml again, which records them first."))
        return
    plan.refusals.extend(_why_not_clear(region, namespace, damage))
    plan.steps.append(Clear(region, namespace, damage, permit))


def _why_not_clear(region: Region, namespace: Namespace, damage: Damage) -> list[Refusal]:
    name = damage.name
    if not namespace.enabled:
        remedy = f"Run `ndctl enable-namespace {namespace.dev}`, so that daxready can see what the errors have damaged."
        return [Refusal("disabled", f"{name} is disabled.", remedy)]
    if namespace.mode == "sector":
        found = (
            f"{name} is in sector mode, where daxready can't tell whether an error is in the data or in the table "
            "that maps its blocks."
        )
        return [Refusal("cannot-clear", found, _MAKE_AGAIN)]
    if inside(damage.spans, info_block(namespace)):
        found = (
            f"The info block of {name}, which stores its mode, is damaged. Once the namespace is disabled, it can't "
            "be enabled again."
        )
        return [Refusal("cannot-clear", found, f"Don't reboot yet. {_MAKE_AGAIN}")]
    if region.read_only:
        found = f"{name} is on {region.dev}, which is read-only."
        return [
            Refusal(
                "read-only",
                found,
                "Run pmem-validate, and follow the remedy that it gives for the check `persistence`.",
            )
        ]
    if namespace.system_ram:
        found = f"{name} is system RAM, so its media errors can't be cleared now."
        remedy = "Reboot the node: daxready doesn't make a namespace with media errors RAM. Then run repair.yml again."
        return [Refusal("in-use", found, remedy)]
    bound = [mount.path for mount in namespace.mounts if mount.root != "/"]
    if bound:  # it couldn't be mounted again as it was
        return [Refusal("in-use", f"{name} has a bind mount at {', '.join(bound)}.", "Unmount that, and run again.")]
    return in_use(name, namespace)
