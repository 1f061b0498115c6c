import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.host import hypervisor


@pytest.mark.parametrize(
    ("files", "vendor"),
    [
        ({"sys_vendor": "Dell Inc.", "product_name": "PowerEdge R740xd"}, None),
        ({"sys_vendor": "Amazon EC2", "product_name": "i3.metal"}, None),
        ({"sys_vendor": "Amazon EC2", "CPUINFO": "flags : sse2 hypervisor clwb"}, "Amazon EC2"),
        ({"sys_vendor": "QEMU"}, "QEMU"),
        ({"sys_vendor": "Microsoft Corporation", "product_name": "Virtual Machine"}, "Microsoft Corporation"),
        ({"sys_vendor": "Dell Inc.", "QEMU_FIRMWARE": ""}, "QEMU"),
        ({"XEN": "xen"}, "xen"),
    ],
)
def test_a_virtual_machine_is_known_with_or_without_the_cpus_flag(tmp_path, monkeypatch, files, vendor):
    monkeypatch.setattr(hypervisor, "DMI", str(tmp_path))
    for name in ("CPUINFO", "XEN", "QEMU_FIRMWARE"):
        monkeypatch.setattr(hypervisor, name, str(tmp_path / name))
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert hypervisor.read() == vendor
