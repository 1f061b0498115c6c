"""What a bad range is said to hold. The files' places are made up; tests/lab/operations/damage.bats has real ones."""

import errno
import os
import threading
import time

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.block import device_mapper
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.damage import damage, extents, file_search
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.model.damage import (
    Damage,
    Hit,
    Span,
    inside,
    merged,
    outside,
)
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import BadRange, Mount
from hypothesis import given
from hypothesis import strategies as st
from pictured_node import GIB, NAMESPACE, REGION, VOLUME, facts, unmounted

MIB = 1 << 20
BAD = Span(MIB + 512, MIB + 1024)


class Filesystem:
    def __init__(self, root, monkeypatch):
        device = os.stat(root).st_dev
        self.root, self.extents, self.owners = root, {}, []
        self.mount = Mount(str(root), "ext4", device_number=f"{os.major(device)}:{os.minor(device)}")
        monkeypatch.setattr(extents, "of_file", lambda fd: self.extents.get(os.fstat(fd).st_ino, []))
        monkeypatch.setattr(extents, "owners", lambda fd, span: self.owners)

    def file(self, name, start, size=4096, file_offset=0, **flags):
        path = self.root / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(bytes(size))
        self.place(path, start, file_offset, **flags)
        return str(path)

    def place(self, path, start, file_offset=0, **flags):
        self.extents[os.stat(path).st_ino] = [extents.Extent(Span(start, start + 4096), file_offset, **flags)]

    def search(self, spans=(BAD,), seconds=60, others=()):
        return file_search.search(self.mount, spans, (self.mount, *others), time.monotonic() + seconds)


@pytest.fixture
def filesystem(tmp_path, monkeypatch):
    return Filesystem(tmp_path, monkeypatch)


def test_only_the_file_that_is_hit_is_named(filesystem):
    filesystem.file("before", MIB - 4096)
    filesystem.file("after", MIB + 4096)
    path = filesystem.file("deep/hit", MIB, size=12288, file_offset=8192)
    assert filesystem.search() == [Hit(BAD, "file", path=path, file_offset=8704)]


def test_space_past_the_end_of_a_file_or_never_written_holds_no_data(filesystem):
    filesystem.file("short", MIB, size=600)
    assert [(hit.kind, hit.span.length) for hit in filesystem.search()] == [("file", 88), ("unwritten", 424)]
    filesystem.file("short", MIB, unwritten=True)
    assert [hit.kind for hit in filesystem.search()] == ["unwritten"]


def test_every_file_that_shares_the_block_is_named(filesystem):
    paths = {filesystem.file(name, MIB, shared=True) for name in ("one", "far/two")}
    assert {hit.path for hit in filesystem.search()} == paths


def test_a_name_that_is_not_utf8_is_spelt_out(filesystem):
    filesystem.file(os.fsdecode(b"caf\xe9"), MIB)
    assert filesystem.search()[0].path.endswith("/caf\\xe9")


def test_space_is_free_only_where_the_filesystem_says_so(filesystem):
    filesystem.owners = [(Span(0, BAD.start + 256), extents.FREE)]
    assert [(hit.kind, hit.span.length) for hit in filesystem.search()] == [("free", 256), ("unknown", 256)]


def test_a_kernel_that_cannot_map_its_space_still_names_files(filesystem, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOTTY, "no")

    monkeypatch.setattr(extents, "owners", refuse)
    filesystem.file("hit", MIB)
    assert [hit.kind for hit in filesystem.search([BAD, Span(0, 512)])] == ["unknown", "file"]


def test_a_damaged_directory_is_not_listed(filesystem):
    filesystem.file("broken/inside", 2 * MIB)
    filesystem.place(filesystem.root / "broken", MIB)
    directory, unseen = filesystem.search([BAD, Span(2 * MIB, 2 * MIB + 512)])
    assert (directory.kind, directory.path) == ("metadata", f"{filesystem.root}/broken")
    assert (unseen.kind, "could not be checked" in unseen.note) == ("unknown", True)


def test_ext4_with_damaged_inodes_is_not_walked(filesystem):
    filesystem.file("hit", MIB)
    filesystem.owners = [(Span(0, 4096), extents.INODES)]
    assert [hit.kind for hit in filesystem.search([Span(0, 512), BAD])] == ["metadata", "unknown"]


def test_other_mounts_are_not_entered(filesystem):
    filesystem.file("nfs/hit", MIB)
    below, over = (
        Mount(path, "nfs", device_number="0:999") for path in (f"{filesystem.root}/nfs", str(filesystem.root))
    )
    assert [hit.kind for hit in filesystem.search(others=[below])] == ["unknown"]
    assert "another mount hides" in filesystem.search(others=[over])[0].note


def test_the_search_ends_at_its_time_limit(filesystem):
    filesystem.file("hit", MIB)
    assert filesystem.search(seconds=0) == [Hit(BAD, "unknown", file_search.OUT_OF_TIME)]


def located(namespace=NAMESPACE, region=REGION, seconds=1):
    node = facts(namespace=namespace, region=region).node
    (found,) = damage.locate(node, node.namespaces, seconds)
    return found.hits


def test_a_search_that_hangs_is_left_behind(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(file_search, "search", lambda *arguments: released.wait())
    monkeypatch.setattr(damage, "_GRACE_SECONDS", 0)
    hits = located(NAMESPACE._replace(bad_ranges=(BadRange(0, 512),)), seconds=0)
    released.set()
    assert hits == (Hit(Span(0, 512), "unknown", file_search.OUT_OF_TIME),)


@pytest.mark.parametrize(
    ("namespace", "why"),
    [
        (unmounted(), "is mounted"),
        (NAMESPACE._replace(mode="devdax", volumes=()), "application"),
        (NAMESPACE._replace(mode="sector"), "sector mode"),
        (NAMESPACE._replace(enabled=False), "disabled"),
        (NAMESPACE._replace(volumes=(VOLUME._replace(mounts=(Mount("/b", "btrfs"),)),)), "btrfs"),
    ],
)
def test_what_cannot_be_searched_says_why(namespace, why):
    (hit,) = located(namespace._replace(start=0), REGION._replace(bad_ranges=(BadRange(MIB, 512),)))
    assert (hit.kind, why in hit.note) == ("unknown", True)


def test_errors_of_the_region_are_placed_in_the_namespace_in_whole_sectors():
    namespace = unmounted()._replace(start=GIB, data_offset=2 * MIB, sector_size=4096)
    bad = tuple(BadRange(offset, 512) for offset in (GIB - 512, GIB + MIB, GIB + 3 * MIB + 512))
    hits = located(namespace, REGION._replace(bad_ranges=bad))
    assert [(hit.span, hit.kind) for hit in hits] == [
        (Span(-MIB, 4096 - MIB), "namespace-metadata"),
        (Span(MIB, MIB + 4096), "unknown"),
    ]


def test_device_mapper_tables():
    table = "0 100 linear 259:1 8\n100 64 striped 2 8 259:1 1000 259:0 2000\n164 8 zero"
    in_sectors = Span(2006 * 512, 2010 * 512)
    mapped = device_mapper.follow(table, "259:0", in_sectors)
    assert [(m.span.start // 512, m.span.length // 512, m.start // 512) for m in mapped] == [
        (2006, 2, 114),
        (2008, 2, 124),
    ]
    assert device_mapper.follow(table, "259:1", Span(0, 9 * 512)) == [(Span(8 * 512, 9 * 512), 0)]
    with pytest.raises(NodeError, match="crypt"):
        device_mapper.follow("0 8 crypt aes :64:logon:key 0 259:0 32768", "259:0", in_sectors)


def test_an_earlier_search_fills_in_files_but_never_free_space():
    earlier = Damage("id", "data", None, (Hit(Span(0, 1024), "file", "", "/a", 0), Hit(Span(1024, 2048), "free")))
    now = earlier._replace(hits=(Hit(Span(512, 2048), "unknown", "inactive"),))
    assert now.with_earlier(earlier).hits == (
        Hit(Span(512, 1024), "file", "", "/a", 512),
        Hit(Span(1024, 2048), "unknown", "inactive"),
    )


SPANS = st.lists(st.builds(lambda start, n: Span(start, start + n), st.integers(-9, 30), st.integers(1, 9)), max_size=5)


@given(SPANS, SPANS)
def test_spans_behave_as_sets_of_bytes(these, those):
    def as_set(spans):
        return {byte for span in spans for byte in range(*span)}

    assert as_set(merged(these)) == as_set(these)
    assert as_set(inside(these, those)) == as_set(these) & as_set(those)
    assert as_set(outside(these, those)) == as_set(these) - as_set(those)
