"""Healthy nodes with system RAM, on a namespace or on CXL, for the tests to spoil."""

from ansible_collections.daxready.pmem.plugins.module_utils.layout import variables
from ansible_collections.daxready.pmem.plugins.module_utils.matching.audit import audit
from ansible_collections.daxready.pmem.plugins.module_utils.model.boot import Boot, ListedRam, RamSettings
from ansible_collections.daxready.pmem.plugins.module_utils.model.cxl import Assembly, Cxl, CxlDevice, CxlRegion
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Health, Node
from ansible_collections.daxready.pmem.plugins.module_utils.model.ram import DaxDevice, Memory, MemoryBlock
from ansible_collections.daxready.pmem.validation.common.numa_nodes import NumaNode
from ansible_collections.daxready.pmem.validation.pmem_validate.facts import Facts
from pictured_node import GIB, HOST, MODULE, NAMESPACE, UUID, facts

MIB = 1 << 20
BLOCK = 128 * MIB
NUMBERS = range(33, 40)  # the namespace's metadata costs the first block
INFO_UUID = "aaaaaaaa-2222-3333-4444-555555555555"
RAM_NAMESPACE = NAMESPACE._replace(
    name="tier0",
    mode="devdax",
    usable=GIB - 18 * MIB,
    info_uuid=INFO_UUID,
    device="/dev/dax0.0",
    volumes=(),
    system_ram=True,
)
RAM_HOST = HOST._replace(memory_available=4 * GIB, tools=frozenset({"ndctl", "daxctl", "cxl"}))
BOOT = Boot(ready={"ram": 60}, ram=RamSettings((ListedRam("tier0", UUID, INFO_UUID),)))
OWN_NODE = NumaNode(2, 7 * BLOCK, 7 * BLOCK, frozenset(NUMBERS))


def in_zones(*zones):
    """The dax device, with its first blocks in these zones and the others in the last of them."""
    zones = [*zones, *[zones[-1]] * len(NUMBERS)]
    blocks = tuple(MemoryBlock(number, zone) for number, zone in zip(NUMBERS, zones))
    return DaxDevice("dax0.0", GIB - 18 * MIB, 4 * GIB + 18 * MIB, "kmem", 2, blocks)


DEVICE = in_zones("Movable")


def with_layout(found, declared):
    layout = variables.parse(declared)
    return found._replace(layout=layout, audit=audit(found.node, layout))


def ram_facts(device=DEVICE, namespace=RAM_NAMESPACE, boot=BOOT, demotion=False, others=(), entry=None, **declared):
    memory = Memory(BLOCK, tuple(filter(None, (device, *others))), demotion=demotion)
    found = facts(
        MODULE._replace(is_optane=False), namespace=namespace, host=RAM_HOST, node={"memory": memory, "boot": boot}
    )
    entries = [{"name": "tier", "mode": "system-ram", **(entry or {})}]
    return with_layout(found, {"pmem_namespaces": entries, **declared})


CXL_DEVICES = tuple(
    CxlDevice(f"mem{index}", serial, 512 * MIB, kind="8086-0d93", firmware="BWFW 00", health=Health("ok", 35))
    for index, serial in enumerate((0x2002, 0x2001))
)
CXL_REGION = CxlRegion("region3", "ram", (0x2001, 0x2002), 2, 256, GIB, maker="daxready", dax="dax3.0")
ASSEMBLY = Assembly("far", "ram", (0x2001, 0x2002), 256, 512 * MIB, "system-ram", True)
CXL_DAX = DEVICE._replace(dev="dax3.0", size=GIB)
CXL_ENTRY = {"name": "far", "type": "ram", "serials": [0x2001, 0x2002]}


def cxl_facts(region=CXL_REGION, device=CXL_DAX, devices=CXL_DEVICES, stored=(ASSEMBLY,), ready=("cxl",), entry=None):
    """A node whose only extra memory is a CXL ram region."""
    cxl = Cxl(devices, regions=(region,) if region else (), stored=stored)
    memory = Memory(BLOCK, (device,) if device and region else (), demotion=False)
    node = Node(RAM_HOST, backends={"cxl": cxl}, memory=memory, boot=Boot(ready=dict.fromkeys(ready, 60)))
    return with_layout(Facts(node), {"pmem_namespaces": [], "pmem_cxl_regions": [{**CXL_ENTRY, **(entry or {})}]})
