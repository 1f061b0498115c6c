"""Reading to the end, and telling mkfs's writes from data, on sparse files with the real mkfs and blkid."""

import errno
import os

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.block import (
    blocks,
    devices,
    mkfs,
    mkfs_footprint,
    write_counter,
)
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.mounts import mounts, writability
from ansible_collections.daxready.pmem.plugins.module_utils.base import commands

KIB, MIB = 1 << 10, 1 << 20
UUID = "2baa1a44-1cdd-856a-8661-75be0dc5d18e"


def sparse(path, size):
    with open(path, "wb") as file:
        file.truncate(size)
    return str(path)


def poke(device, offset, content=b"\1"):
    with open(device, "r+b") as file:
        file.seek(offset)
        file.write(content)


def first_data(path, start, end, ignored=()):
    with devices.open_block(path) as device:
        return next((found.first_data for found in device.scan(start, end, ignored)), None)


@pytest.mark.parametrize("offset", [0, 8 * MIB - 1, 8 * MIB, 12345678, 20 * MIB + 4 * KIB - 1])
def test_one_byte_anywhere_is_found(tmp_path, offset):
    size = 20 * MIB + 4 * KIB
    device = sparse(tmp_path / "device", size)
    assert first_data(device, 0, size) is None
    poke(device, offset)
    assert first_data(device, 0, size) == offset
    assert first_data(device, 0, size, [(offset, offset + 1)]) is None
    assert first_data(device, 0, size, [(0, offset), (offset + 1, size)]) == offset


def test_a_device_that_ends_early_is_not_zero(tmp_path):
    with devices.open_block(sparse(tmp_path / "device", MIB)) as device:
        assert list(device.scan(0, 2 * MIB)) == [devices.Stretch(MIB, 2 * MIB, None)]


@pytest.mark.parametrize(("filesystem", "size"), [("xfs", 520 * MIB), ("ext4", 200 * MIB)])
def test_all_that_mkfs_writes_and_little_else_is_in_its_footprint(tmp_path, filesystem, size):
    device = sparse(tmp_path / "device", size)
    mkfs.make(filesystem, device, UUID)
    footprint = mkfs_footprint.read(filesystem, device, size, UUID)
    assert first_data(device, 0, size, footprint) is None
    assert sum(end - start for start, end in footprint) < 256 * KIB
    poke(device, 3 * MIB + 777)
    assert first_data(device, 0, size, footprint) == 3 * MIB + 777
    poke(device, 0, b"precious")
    assert first_data(device, 0, size, mkfs_footprint.read(filesystem, device, size, UUID)) == 0


@pytest.mark.parametrize(
    ("options", "block_size", "features"),
    [
        (["-b", "1024"], 1024, set()),
        (["-b", "4096", "-O", "inline_data"], 4096, {"inline_data"}),
        (["-b", "4096", "-O", "quota,project"], 4096, {"quota", "project"}),
    ],
)
def test_what_decides_how_ext4_can_be_mounted_is_read_from_its_superblock(tmp_path, options, block_size, features):
    device = sparse(tmp_path / "device", 16 * MIB)
    commands.run(["mkfs.ext4", "-q", "-I", "256", *options, device])
    signature = blocks.read_signature(device)
    assert (signature.type, signature.block_size, signature.features) == ("ext4", block_size, features)


def test_the_write_count_is_believed_only_while_the_driver_counts(tmp_path, monkeypatch):
    device = sparse(tmp_path / "pmem0", MIB)
    directory = tmp_path / "block" / "pmem0"
    (directory / "queue").mkdir(parents=True)
    monkeypatch.setattr(blocks, "BLOCK_DEVICES", str(directory.parent))

    def mark(sectors_read, sectors_written):
        (directory / "stat").write_text(f"  1 0 {sectors_read} 0  1 0 {sectors_written} 0 0 0 0\n")
        return write_counter.mark(device)

    assert mark(8, 0) is None
    write_counter.set_counting(device, True)
    assert mark(0, 0) is None
    assert mark(8, 0) == mark(16, 0) not in (None, mark(16, 8))
    os.unlink(device)
    assert mark(8, 0) is None


def test_finding_out_whether_a_file_can_be_written_leaves_nothing_behind(tmp_path):
    (tmp_path / "fstab").write_text("kept")
    assert writability.file_problem(str(tmp_path / "fstab")) is None
    assert writability.file_problem(str(tmp_path / "new" / "layout.json")) is None
    assert writability.directory_problem(str(tmp_path / "new" / "mount point")) is None
    assert (os.listdir(tmp_path), (tmp_path / "fstab").read_text()) == (["fstab"], "kept")


def test_what_cannot_be_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    assert writability.directory_problem(str(tmp_path / "file" / "inner")) == os.strerror(errno.ENOTDIR)
    assert writability.file_problem(str(tmp_path)) == os.strerror(errno.EISDIR)
    assert writability.directory_problem("/proc/sys/new")
    monkeypatch.setattr(mounts, "is_mounted", lambda path: True)
    assert "mount point" in writability.file_problem(str(tmp_path / "file"))
