"""Who uses a namespace, with real processes. /proc is a directory that shows only the test's own."""

import errno
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.block import blocks
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.host import inodes, processes
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.host.usage import Usage
from ansible_collections.daxready.pmem.plugins.module_utils.apply import gate
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Mount, Namespace, Signature, Volume

# Character devices that anyone may open stand for a namespace and its partitions.
WHOLE, FIRST, SECOND = "/dev/full", "/dev/random", "/dev/zero"
DEVDAX = Namespace("n", "devdax", 1, 1, device=WHOLE)
PMEM_MOUNT = Mount("/mnt/pmem0", "xfs", device_number="259:0")
HOST_MOUNTS = "1 0 8:1 / / rw shared:1 - ext4 /dev/a rw\n2 1 259:0 / /mnt/pmem0 rw shared:2 - xfs /dev/pmem0 rw\n"


def fsdax(*volumes):
    return Namespace("n", "fsdax", 1, 1, device=volumes[0].device, volumes=volumes)


def mounted(mount):
    return fsdax(Volume(WHOLE, 1, 0, mount.device_number, signature=Signature("xfs"), mounts=(mount,)))


def mount_at(directory):
    number = directory.stat().st_dev
    return Mount(str(directory), "ext4", device_number=f"{os.major(number)}:{os.minor(number)}")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture(autouse=True)
def proc(tmp_path, monkeypatch):
    write(tmp_path / "proc/self/mountinfo", HOST_MOUNTS)
    monkeypatch.setattr(processes, "PROC", str(tmp_path / "proc"))
    monkeypatch.setattr(blocks, "BLOCK_DEVICES", str(tmp_path / "block"))
    return tmp_path / "proc"


@pytest.fixture
def start(proc):
    """Starts a process that has run some Python, and returns how daxready names it."""
    started = []

    def start_process(code):
        script = f"import ctypes, mmap, os, sys\n{code}\nprint(flush=True)\nsys.stdin.read()"
        process = subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        started.append(process)
        assert process.stdout.readline()
        (proc / str(process.pid)).symlink_to(f"/proc/{process.pid}")
        return f"process {process.pid} ({Path(f'/proc/{process.pid}/comm').read_text().strip()})"

    (proc / "self/ns").mkdir()
    (proc / "self/ns/mnt").symlink_to(os.readlink("/proc/self/ns/mnt"))
    yield start_process
    for process in started:
        process.kill()
        process.communicate()


def pretend_process(proc, pid, mountinfo=""):
    write(proc / f"{pid}/comm", "app\n")
    write(proc / f"{pid}/mountinfo", mountinfo)
    (proc / f"{pid}/exe").symlink_to("/usr/bin/app")
    (proc / f"{pid}/ns").mkdir()
    (proc / f"{pid}/ns/mnt").symlink_to(f"mnt:[{pid}]")
    return proc / str(pid)


def test_a_process_with_the_device_open_is_named(start):
    assert Usage(()).add_to(DEVDAX).users == ()
    holder = start(f"held = open('{WHOLE}')")
    assert Usage(()).add_to(DEVDAX).users == (holder,)


MAP_AND_CLOSE = """
file = os.open({0!r} + '/file', os.O_RDONLY)
ctypes.CDLL(None).mmap(None, ctypes.c_size_t(1), mmap.PROT_READ, mmap.MAP_SHARED, file, ctypes.c_long(0))
os.close(file)
"""


@pytest.mark.parametrize("code", ["os.chdir({0!r})", "held = open({0!r} + '/file')", MAP_AND_CLOSE])
def test_a_directory_an_open_file_or_a_mapping_keeps_a_mount_busy(start, code):
    # Python's own files are not in this filesystem.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as directory:
        write(Path(directory, "file"), "data")
        mount = mount_at(Path(directory))
        start("pass")
        holder = start(code.format(directory))
        found = Usage((mount,)).add_to(mounted(mount))
    assert (found.volumes[0].mount_users, found.volumes[0].users, found.users) == ((holder,), (), ())


def test_a_process_whose_first_thread_has_ended_is_still_seen(proc):
    (pretend_process(proc, 70) / "exe").unlink()
    # The kernel leaves threads out of the listing of /proc; a name that is no number has the same effect.
    (proc / "70/task/70").mkdir(parents=True)
    (proc / "70/task/second").mkdir()
    thread = pretend_process(proc, "second")
    (thread / "fd").mkdir()
    (thread / "fd/3").symlink_to(WHOLE)
    assert Usage(()).add_to(DEVDAX).users == ("process 70 (app)",)


def test_a_mapped_device_is_seen_without_an_open_file(proc):
    process = pretend_process(proc, 70)
    write(process / "maps", "00400000-00600000 rw-s 00000000 00:05 412   /dev/dax0.0\n")
    (process / "map_files").mkdir()
    (process / "map_files/400000-600000").symlink_to(WHOLE)
    assert Usage(()).add_to(DEVDAX).users == ("process 70 (app)",)


def test_a_volume_is_held_through_itself_or_the_whole_device_and_not_through_a_sibling(start, tmp_path):
    namespace = fsdax(Volume(WHOLE, 3), Volume(FIRST, 1), Volume(SECOND, 1))
    of_first = start(f"held = open('{FIRST}')")
    write(tmp_path / "block/zero/holders/dm-0", "")
    write(tmp_path / "block/dm-0/dm/name", "vg-log")
    found = Usage(()).add_to(namespace)
    assert [volume.users for volume in found.volumes] == [(), (of_first,), ("dm-0 (vg-log)",)]
    assert found.users == ("dm-0 (vg-log)", of_first)
    of_whole = start(f"held = open('{WHOLE}')")
    assert all(of_whole in volume.users for volume in Usage(()).add_to(namespace).volumes)


def test_mounts_beneath_and_second_mounts_keep_a_mount_busy():
    second = PMEM_MOUNT._replace(path="/srv")
    table = (PMEM_MOUNT, Mount("/mnt/pmem0/inner", "tmpfs"), Mount("/mnt/pmem00", "tmpfs"), second)
    found = Usage(table).add_to(fsdax(Volume(WHOLE, 1, 0, "259:0", mounts=(PMEM_MOUNT, second))))
    assert found.volumes[0].mount_users == ("the mount at /mnt/pmem0/inner", "the second mount at /srv")


def test_system_ram_is_in_use():
    assert Usage(()).add_to(DEVDAX._replace(system_ram=True)).users == ("the kernel, as system RAM",)


def test_a_container_is_a_user_only_if_its_mount_outlives_ours(proc):
    root = "10 9 0:50 / / rw - overlay overlay rw\n"
    host = "11 10 8:1 / /host ro master:1 - ext4 /dev/a rw\n12 11 259:0 / /host/mnt/pmem0 rw master:2 - xfs /dev/b rw"
    pretend_process(proc, 70, root + host)
    assert Usage((PMEM_MOUNT,)).add_to(mounted(PMEM_MOUNT)).volumes[0].mount_users == ()

    pretend_process(proc, 80, root + "21 10 259:0 / /data rw master:2 - xfs /dev/pmem0 rw")
    user = "process 80 (app), through its own mount at /data"
    assert Usage((PMEM_MOUNT,)).add_to(mounted(PMEM_MOUNT)).volumes[0].mount_users == (user,)
    assert Usage(()).add_to(fsdax(Volume(WHOLE, 1, 0, "259:0"))).users == (user,)


def test_loop_devices_and_swap_are_users_also_of_a_deleted_file(proc, tmp_path):
    write(tmp_path / "block/loop0/loop/backing_file", f"{WHOLE}\n")
    write(tmp_path / "block/loop1/loop/backing_file", "/mnt/pmem0/image (deleted)\n")
    write(proc / "swaps", "Filename Type Size Used Priority\n/mnt/pmem0/swap\\040file file 1 0 -2\n")
    (volume,) = Usage((PMEM_MOUNT,)).add_to(mounted(PMEM_MOUNT)).volumes
    assert (volume.users, volume.mount_users) == (("loop device /dev/loop0",), ("loop device /dev/loop1", "swap"))


def test_a_loop_device_on_a_network_mount_is_not_followed(tmp_path):
    (tmp_path / "image").symlink_to(WHOLE)
    write(tmp_path / "block/loop0/loop/backing_file", f"{tmp_path}/image\n")
    assert Usage(()).add_to(DEVDAX).users == ("loop device /dev/loop0",)
    assert Usage((Mount(str(tmp_path), "nfs4", device_number="0:60"),)).add_to(DEVDAX).users == ()


def test_a_process_that_does_not_answer_guards_data_and_stops_nothing_else(proc, start, monkeypatch):
    monkeypatch.setattr(processes, "ANSWER_SECONDS", 2)
    os.mkfifo(pretend_process(proc, 1) / "maps")
    holder = start(f"held = open('{FIRST}')")
    usage = Usage((PMEM_MOUNT,))
    doubt = "process 1 (app), possibly: its open files could not be checked"
    assert usage.add_to(DEVDAX._replace(device=FIRST)).users == tuple(sorted([doubt, holder]))
    found = usage.add_to(mounted(PMEM_MOUNT))
    assert (found.users, found.volumes[0].users, found.volumes[0].mount_users) == ((doubt,), (), ())
    assert usage.add_to(fsdax(Volume(WHOLE, 1))).users == ()


def test_a_device_that_the_kernel_has_claimed_is_in_use(monkeypatch):
    usage, real_open = Usage(()), os.open

    def open_claimed(path, flags):
        if path == WHOLE and flags & os.O_EXCL:
            raise OSError(errno.EBUSY, "busy")
        return real_open(path, flags)

    monkeypatch.setattr(os, "open", open_claimed)
    (user,) = usage.add_to(fsdax(Volume(WHOLE, 1))).users
    assert user.startswith("the kernel (a lazy unmount")
    assert usage.add_to(fsdax(Volume(SECOND, 1))).users == ()
    assert usage.add_to(fsdax(Volume("/dev/absent", 1))).users == ()


@pytest.mark.parametrize("path", [WHOLE, "/dev/shm", "/absent"])
def test_statx_and_stat_agree(path):
    assert inodes._cached_status(path, inodes._STATX_TYPE, inodes._STATX) == inodes._fresh_status(path)


def test_the_gate_looks_for_holders_of_a_device_whose_planned_mount_is_gone():
    unmounted_since = Volume("/dev/absent", 1, mounts=(Mount("/mnt/data0", "xfs"),))
    namespace = Namespace("namespace0.0", "fsdax", 1, 1, volumes=(unmounted_since,))
    assert gate.require_nobody_holds(namespace, "/dev/absent", Usage(())) is None
