"""The reader checks ndctl's listing against the kernel's."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters import reader
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.nvdimm import ndctl, sysfs
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Namespace, Region

REGION = Region("region0", 4096, 0, namespaces=(Namespace("namespace0.0", "raw", 4096, 4096),))


@pytest.fixture(autouse=True)
def kernel(tmp_path, monkeypatch):
    attributes = {
        "ndbus0/provider": "ACPI.NFIT",
        "region0/uevent": "DEVTYPE=nd_pmem",
        "namespace0.0/size": "4096",
        "namespace0.1/size": "0",
    }
    for name, value in attributes.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(value)
    monkeypatch.setattr(sysfs, "DEVICES", str(tmp_path))


def test_a_listing_may_leave_out_a_seed(monkeypatch):
    monkeypatch.setattr(ndctl, "read", lambda: ndctl.Listing(regions=(REGION,)))
    _, (region,) = reader.read_topology()
    assert [namespace.dev for namespace in region.namespaces] == ["namespace0.0"]


@pytest.mark.parametrize(
    ("regions", "missing"), [((REGION._replace(namespaces=()),), "namespace0.0"), ((), "namespace0.0, region0")]
)
def test_what_ndctl_leaves_out_is_not_taken_for_free_space(monkeypatch, regions, missing):
    monkeypatch.setattr(ndctl, "read", lambda: ndctl.Listing(regions=regions))
    with pytest.raises(NodeError, match=f"the kernel has {missing}, which `ndctl list` leaves out"):
        reader.read_topology()
