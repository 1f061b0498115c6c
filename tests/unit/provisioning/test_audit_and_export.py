"""Every declared key is judged, and an export never writes a fault down as a wish."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import InputError
from ansible_collections.daxready.pmem.plugins.module_utils.matching.audit import audit
from ansible_collections.daxready.pmem.plugins.module_utils.operations.export.describing import export_node
from ansible_collections.daxready.pmem.plugins.module_utils.operations.export.last_declared import last_layout
from support.boot import Line
from support.machine import GIB, ROOT_LINE

RULES = "/etc/udev/rules.d/90-daxready.rules"
OWNED = {"owner": "app", "group": 7, "permissions": "0750", "regions": 0, "size": "8GiB"}
LAYOUT = [
    {"name": "data", "mount": "/srv/data", "mount_options": ["nosuid"], **OWNED},
    {"name": "cached", "dax": False, **OWNED},
    {"name": "heap", "mode": "devdax", "align": "4KiB", **OWNED},
]


def shortfalls(machine, namespaces):
    layout = machine.layout(namespaces=namespaces)
    return {(e.name, s.code) for e in audit(machine.read(layout), layout).expectations for s in e.shortfalls}


def exported(machine):
    layout = last_layout(machine.read(machine.layout(namespaces=[])))
    return export_node(machine.read(layout))


def remounted(machine, name, path, *options):
    device = machine.namespace(name).device
    machine.unmount(path)
    machine.mount(device, Line(device, path, "xfs", options))


def damage(machine):
    machine.unmount("/srv/data")
    machine.zero("data")


def edit_rules(machine, old, new):
    machine.files[RULES] = machine.files[RULES].replace(old, new)


FAULTS = {
    "owner": (lambda m: m.set_owner("/srv/data", uid=5), ("data", "differs")),
    "group": (lambda m: m.set_owner("/srv/data", gid=5), ("data", "differs")),
    "permissions": (lambda m: m.set_owner("/srv/data", permissions=0o777), ("data", "differs")),
    "options": (lambda m: remounted(m, "data", "/srv/data", "dax"), ("data", "differs")),
    "dax": (lambda m: remounted(m, "cached", "/mnt/cached", "dax"), ("cached", "differs")),
    "line and mount": (lambda m: (m.unmount("/srv/data"), setattr(m, "fstab", ROOT_LINE)), ("data", "not-mounted")),
    "superblock": (damage, ("data", "filesystem-missing")),
    "rule's owner": (lambda m: edit_rules(m, 'OWNER="1000"', 'OWNER="5"'), ("heap", "differs")),
    "rule": (lambda m: edit_rules(m, "SUBSYSTEM", "# SUBSYSTEM"), ("heap", "link-missing")),
    "namespace": (lambda m: m.destroy_namespace("heap"), ("heap", "namespace-missing")),
}


@pytest.fixture
def provisioned(small):
    assert not small.provision(namespaces=LAYOUT)
    assert shortfalls(small, LAYOUT) == set()
    return small


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found_and_is_still_one_against_the_export(provisioned, fault):
    spoil, expected = FAULTS[fault]
    spoil(provisioned)
    export = exported(provisioned)
    assert shortfalls(provisioned, LAYOUT) == shortfalls(provisioned, export.variables["pmem_namespaces"]) == {expected}
    assert export.notes


def test_what_was_declared_to_excuse_a_check_is_exported(provisioned):
    export = exported(provisioned)
    entries = {entry["name"]: entry for entry in export.variables["pmem_namespaces"]}
    assert (entries["cached"]["dax"], entries["heap"]["align"], export.notes) == (False, "4KiB", [])


def test_what_nobody_declared_excuses_nothing(small):
    small.by_hand(0, 8 * GIB, name="plain", filesystem="xfs", mount="/srv/plain", mount_options=("ro", "noatime"))
    for _ in range(2):  # adopting it makes no wish of it either
        (entry,) = exported(small).variables["pmem_namespaces"]
        assert "dax" not in entry and "mount_options" not in entry
        assert not small.provision(namespaces=[entry])
        assert not small.mounts[0].dax


def test_an_idle_filesystem_stays_in_sight_and_certify_is_kept_when_it_is_left_out(small):
    small.by_hand(0, 8 * GIB, name="theirs", filesystem="xfs")
    (entry,) = exported(small).variables["pmem_namespaces"]
    assert (entry["filesystem"], entry.pop("certify")) == ("none", True)
    for keys, is_measured in (({"certify": True}, True), ({}, True), ({"certify": False}, False), ({}, False)):
        assert not small.provision(namespaces=[{**entry, **keys}])
        assert exported(small).variables["pmem_namespaces"][0].get("certify", False) == is_measured


def test_a_namespace_on_another_socket_than_declared_differs(machine):
    machine.by_hand(1, 8 * GIB, mode="devdax", name="heap0")
    assert ("heap0", "differs") in shortfalls(machine, {"name": "heap{socket}", "sockets": [0], "mode": "devdax"})


def test_certify_cannot_turn_off_the_measuring_of_daxreadys_own_mount(machine):
    with pytest.raises(InputError, match="pmem_waive"):
        machine.layout(namespaces={"name": "data", "mount": "/srv/{name}", "certify": "no"})


def test_what_an_application_has_mounted_stays_the_applications(small):
    small.by_hand(0, 8 * GIB, name="daos", filesystem="ext4", mount="/mnt/daos", mount_options=("dax", "nodelalloc"))
    assert not small.provision(namespaces={"name": "daos", "regions": 0, "filesystem": "none"})
    (entry,) = exported(small).variables["pmem_namespaces"]
    assert entry["filesystem"] == "none" and not {"mount", "mount_options", "certify"} & set(entry)
