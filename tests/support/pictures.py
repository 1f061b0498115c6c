"""Small pictures of a node, for tests that ask the planner about one fact at a time."""

from ansible_collections.daxready.pmem.plugins.module_utils.layout.entries import DEFAULT_ENTRY
from ansible_collections.daxready.pmem.plugins.module_utils.layout.variables import parse
from ansible_collections.daxready.pmem.plugins.module_utils.matching.binding import Binding
from ansible_collections.daxready.pmem.plugins.module_utils.model.identity import filesystem_uuid
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import (
    Findings,
    FstabLine,
    Namespace,
    Node,
    Region,
    Volume,
)
from ansible_collections.daxready.pmem.plugins.module_utils.model.record import Record
from ansible_collections.daxready.pmem.plugins.module_utils.planner.draft import Draft
from support.formats import GIB, MIB

UUID, INFO_UUID, OTHER_UUID = (f"aaaaaaaa-0000-4000-8000-00000000000{n}" for n in (1, 2, 3))
OWN_FILESYSTEM = filesystem_uuid(UUID)
START, SIZE, DATA_OFFSET = 4 * GIB, 2 * GIB, 34 * MIB

VOLUME = Volume("/dev/pmem0", SIZE - DATA_OFFSET)
BLANK = Namespace(
    *("namespace0.0", "fsdax", SIZE, VOLUME.size, "data0", UUID, INFO_UUID, START, "dev", 2 * MIB),
    device=VOLUME.device,
    volumes=(VOLUME,),
    data_offset=DATA_OFFSET,
)
UNNAMED = BLANK._replace(name="", label_uuid=None, info_uuid=None)
REGION = Region("region0", 64 * GIB, 62 * GIB, iset_id=1, socket=3, modules=("nmem0",), namespaces=(BLANK,))
LABEL_LESS = REGION._replace(labels="unsupported", namespaces=(UNNAMED,))


def holding(namespace=BLANK, **seen):
    return namespace._replace(volumes=(VOLUME._replace(**seen),))


def bound(name="data0", namespace=BLANK, guessed=False, region=REGION, **keys):
    return Binding(name, DEFAULT_ENTRY._replace(**keys), region, None, f"/mnt/{name}", namespace, guessed)


def line(path="/mnt/a", device=None, owned_for=None, source="UUID=0b"):
    return FstabLine(2, source, path, "xfs", (), device, owned_for)


def pictured(history=None, regions=(REGION,), fstab=(), rules=(), **record):
    findings = Findings(history={BLANK.dev: history} if history else {})
    return Node(regions=regions, fstab=fstab, rules=rules, record=Record(**record), findings=findings)


def draft_of(node, *consent):
    return Draft(node, parse({"pmem_allow_destroy": list(consent)}))
