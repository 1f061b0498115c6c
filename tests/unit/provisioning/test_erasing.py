"""Which bytes an erase covers, and what is left when it ends or fails."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.block import blocks
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.block.blocks import SAMPLE, sample_offsets
from ansible_collections.daxready.pmem.plugins.module_utils.apply import signatures, storage
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Volume
from ansible_collections.daxready.pmem.plugins.module_utils.planner.namespaces.actions import Format
from ansible_collections.daxready.pmem.plugins.module_utils.planner.permits.consent import Permit
from support.formats import KIB, MIB
from support.machine import Killed
from support.pictures import BLANK, DATA_OFFSET, REGION, SIZE, UNNAMED, VOLUME
from support.stories import UNSAMPLED, after, calls_of, failed_in, killed_in

PARTITION = Volume("/dev/pmem0p1", 301 * MIB, 101 * MIB)
DISABLED = BLANK._replace(enabled=False, mode="raw", volumes=(), data_offset=0, usable=SIZE)


def covers(ranges, start, size):
    """Every sample of a device that starts there."""
    samples = [start + offset for offset in sample_offsets(size)]
    return all(any(first <= at and at + SAMPLE <= first + length for first, length in ranges) for at in samples)


def test_an_erase_covers_the_samples_of_the_device_and_of_each_partition():
    start, usable = 130 * MIB, SIZE - 130 * MIB
    for volumes in ((), (VOLUME._replace(size=usable), PARTITION)):
        ranges = signatures.raw_ranges(BLANK._replace(data_offset=start, usable=usable, volumes=volumes))
        assert covers(ranges, start, usable)
    assert covers(ranges, start + PARTITION.start, PARTITION.size)
    assert covers(signatures.volume_ranges(PARTITION), PARTITION.start, PARTITION.size)


def test_an_erase_covers_what_a_raw_sector_or_default_namespace_would_show_there():
    ranges = signatures.raw_ranges(DISABLED)
    assert covers(ranges, 0, SIZE) and covers(ranges, DATA_OFFSET, SIZE - DATA_OFFSET)
    assert covers(ranges, 8 * KIB, MIB)


def test_an_erase_begins_with_the_info_block_and_ends_with_the_namespace():
    ranges = signatures.raw_ranges(BLANK)
    assert ranges[0][0] == 0 and max(offset + length for offset, length in ranges) == SIZE
    assert sum(length for _, length in ranges) < 32 * MIB


def test_a_namespace_is_brought_up_raw_for_the_erase_and_in_the_ordinary_way_after_it(new_machine):
    """The kernel looks at force_raw only as it enables a namespace."""
    machine = new_machine({"labels": "unsupported"})
    machine.provision()
    enable, came_up_raw = machine.enable_namespace, []

    def note_and_enable(dev):
        label = machine.locate(dev)[1]
        came_up_raw.extend([] if label.enabled else [label.force_raw])
        enable(dev)

    machine.enable_namespace = note_and_enable
    machine.provision(teardown=True, allow_destroy="all")
    assert came_up_raw == [True, False]


def test_a_failed_erase_does_not_leave_the_namespace_forced_raw(small):
    small.provision()
    failed_in(small, "erase", teardown=True, allow_destroy="all")
    assert small.all_labels()[0].force_raw is False


@pytest.mark.parametrize("labels", ["present", "unsupported"])
def test_a_removal_that_is_killed_is_finished_under_consent_for_the_erased_filesystem(new_machine, labels):
    machine = new_machine({"labels": labels})
    uuid = machine.by_hand(0, name="data0", filesystem="ext4").volumes[0].signature.uuid
    machine.plant(machine.all_labels()[0].dev, UNSAMPLED)
    killed_in(machine, "erase", 2, teardown=True, allow_destroy=uuid, wipe="zero")
    assert not machine.provision(teardown=True, allow_destroy=uuid, wipe="zero")
    assert not machine.planted() and not machine.record.has_unfinished_work
    assert [(label.enabled, label.force_raw) for label in machine.all_labels()] == [(True, False)] * (
        labels != "present"
    )


def test_consent_for_a_label_less_namespace_ends_with_its_erase(new_machine):
    machine = new_machine({"labels": "unsupported"}, {"labels": "unsupported"})
    machine.provision()
    after(machine, "DESTROY", lambda: setattr(machine, "kill_at", 0))
    with pytest.raises(Killed):
        machine.provision(teardown=True, allow_destroy="all")
    machine.clear_faults()
    erased, waiting = (region.key for region in machine.read(machine.layout()).regions)
    assert erased not in machine.record.removing and machine.record.removing[waiting] == "all"


def test_a_format_that_is_killed_is_finished_under_consent_for_the_erased_filesystem(small):
    uuid = small.by_hand(0, name="data0", filesystem="ext4").volumes[0].signature.uuid
    small.plant("data0", UNSAMPLED)
    wanted = {"namespaces": {"name": "data", "filesystem": "xfs"}, "allow_destroy": uuid}
    killed_in(small, "mkfs", 1, **wanted)
    assert not small.provision(**wanted)
    assert small.mounts[0].filesystem == "xfs"


def test_a_format_under_consent_erases_what_has_appeared_since_the_plan(small):
    namespace = small.by_hand(0, name="data0", plant=False)
    small.plant("data0")
    storage.make_filesystem(Format(REGION, namespace, "data0", "none", Permit("destroy", "", "consent", "all")))
    assert not small.planted() and "mkfs" not in small.tools_run


def test_an_empty_namespace_is_formatted_without_an_erase(small):
    small.provision()
    assert "erase" not in small.tools_run


@pytest.mark.parametrize("partitions", [(), (PARTITION,)])
def test_a_format_has_the_kernel_forget_the_partitions(small, monkeypatch, partitions):
    namespace = small.by_hand(0, name="data0")
    forgotten = calls_of(monkeypatch, blocks, "forget_partitions", lambda device: None)
    namespace = namespace._replace(volumes=(*namespace.volumes, *partitions))
    storage.make_filesystem(Format(REGION, namespace, "data0", "xfs", Permit("destroy", "", "consent", "all")))
    assert forgotten == [(namespace.device,)] * len(partitions)


def test_a_namespace_without_a_uuid_is_not_formatted(small):
    with pytest.raises(NodeError, match="data0 has no UUID"):
        storage.make_filesystem(Format(REGION, UNNAMED, "data0", "xfs", Permit("destroy", "", "empty")))
    assert not small.tools_run
