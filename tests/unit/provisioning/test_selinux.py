"""When a plan labels a filesystem. tests/lab/mounts/selinux.bats does the labelling, under a real policy."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.mounts import selinux

DATA = {"name": "data", "mount": "/srv/a"}


@pytest.fixture
def labelled(small, monkeypatch):
    """Turns SELinux on, and holds the mount points whose filesystems have a label."""
    paths = set()
    read = small.release.read_mount_point

    def read_with_label(path):
        return read(path)._replace(lacks_label=bool(small.mount_at(path)) and path not in paths)

    small.host = small.host._replace(selinux="enforcing")
    monkeypatch.setattr(small.release, "read_mount_point", read_with_label)
    monkeypatch.setattr(selinux, "label_new_filesystem", paths.add)
    return paths


def test_a_new_filesystem_is_labelled_once(small, labelled):
    assert not small.provision(namespaces=DATA)
    assert labelled == {"/srv/a"}
    assert not small.plan(namespaces=DATA).steps


def test_a_mounted_filesystem_without_a_label_gets_one_and_nothing_else(small, labelled):
    small.provision(namespaces=DATA)
    labelled.clear()
    small.provision(namespaces=DATA)
    assert small.done == ["set the SELinux label of /srv/a, if it has none"]


def test_nothing_is_labelled_where_selinux_is_off(small):
    assert not small.provision(namespaces=DATA)
    assert not [step for step in small.done if "SELinux" in step]


def test_a_read_only_mount_is_left_alone(small, labelled):
    assert not small.provision(namespaces={**DATA, "mount_options": "ro"})
    assert not labelled


def test_a_filesystem_that_somebody_elses_line_mounts_is_left_alone(small, labelled):
    small.by_hand(0, name="data0", filesystem="xfs", mount="/srv/a", line="dax,nofail")
    assert not small.provision(namespaces=DATA)
    assert not labelled


def test_the_tool_for_the_label_is_installed_first(small, labelled):
    small.host = small.host._replace(tools=small.host.tools - {"matchpathcon"})
    assert small.plan(namespaces=DATA).missing_tools == ("matchpathcon",)


@pytest.mark.parametrize(
    ("shown", "stored", "lacks"),
    [("unlabeled_t", [], True), ("unlabeled_t", [selinux.ATTRIBUTE], False), ("var_t", [], False)],
    ids=["new", "a label that the policy doesn't know", "the mount option context="],
)
def test_only_a_directory_that_never_had_a_label_lacks_one(monkeypatch, shown, stored, lacks):
    monkeypatch.setattr(selinux, "label_of", lambda path: f"system_u:object_r:{shown}:s0")
    monkeypatch.setattr(selinux.os, "listxattr", lambda path, **options: stored)
    assert selinux.lacks_label("/srv/a") == lacks
