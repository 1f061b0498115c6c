"""The probe's load generator on this machine's CPU, as shipped and under AddressSanitizer and UBSan."""

import json
import os
import re
import struct
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from ansible_collections.daxready.pmem.validation import build

MIB = 1 << 20
CPU = min(os.sched_getaffinity(0))
STORES = [f"stream-{width}" for width in ("sse2", "avx", "avx512")]
STORES += [f"flush-{name}" for name in ("clflush", "clflushopt", "clwb")]
CPU_FLAGS = Path("/proc/cpuinfo").read_text().split()
SANITIZED = ("-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


@pytest.fixture(scope="module", params=["shipped", "sanitized"])
def probe(request, tmp_path_factory):
    if request.param == "shipped":
        with zipfile.ZipFile(build.build(build.ROOT / "build")) as program:
            path = Path(program.extract(f"{build.PACKAGE}/{build.PROBE}", tmp_path_factory.mktemp("load")))
        path.chmod(0o755)
    else:
        path = tmp_path_factory.mktemp("load") / "probe"
        build.compile_probe(path, *SANITIZED)
    return str(path)


@pytest.fixture
def scratch():
    descriptor = os.memfd_create("scratch")
    os.ftruncate(descriptor, 3 * MIB)
    yield descriptor
    os.close(descriptor)


def attempt(probe, arguments, *descriptors):
    command = [probe, "load", "--milliseconds", "30000" if "--once" in arguments else "60", *arguments.split()]
    return subprocess.run(command, pass_fds=descriptors, capture_output=True, text=True, timeout=60, check=False)


def load(probe, arguments, *descriptors):
    done = attempt(probe, arguments, *descriptors)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@pytest.mark.parametrize("method", [*STORES, "msync", "pwrite", "fdatasync"])
def test_one_pass_writes_every_block_of_its_slice_and_nothing_else(probe, scratch, method):
    block = 320
    arguments = f"--method {method} --block {block} --once --worker {CPU},{scratch},{MIB},{MIB}"
    if method in STORES and method.split("-")[1].replace("512", "512f") not in CPU_FLAGS:
        assert "this CPU lacks it" in attempt(probe, arguments, scratch).stderr
        return
    blocks = MIB // block
    assert load(probe, arguments, scratch)["operations"] == blocks
    pattern = os.pread(scratch, block, MIB)
    assert len(set(struct.unpack("40Q", pattern))) == 40
    assert os.pread(scratch, 4 * MIB, 0) == (bytes(MIB) + pattern * blocks).ljust(3 * MIB, b"\0")


@pytest.mark.parametrize("method", ["copy", "load", "pread"])
def test_reads_change_nothing(probe, scratch, method):
    data = os.urandom(3 * MIB)
    os.pwrite(scratch, data, 0)
    arguments = f"--method {method} --block 4096 --once --prefault --small-pages --worker any,{scratch},0,{3 * MIB}"
    assert load(probe, arguments, scratch)["operations"] == 768
    assert os.pread(scratch, 4 * MIB, 0) == data


def test_random_writes_are_scattered_within_each_workers_slice(probe, scratch):
    workers = f"--worker any,{scratch},0,{MIB} --worker any,{scratch},{2 * MIB},{MIB}"
    assert load(probe, f"--method stream --block 64 --pattern random --once {workers}", scratch)["operations"] == 32768
    lines = [os.pread(scratch, MIB, offset).count(bytes(64)) / 16384 for offset in (0, MIB, 2 * MIB)]
    assert lines == pytest.approx([1 / 2.718, 1, 1 / 2.718], abs=0.03)


def test_prefaulting_keeps_faults_out_of_the_measurement(probe, scratch):
    arguments = f"--method stream --block 4096 --once --small-pages --worker any,{scratch},0,{3 * MIB}"
    assert load(probe, arguments, scratch)["faults"] >= 768
    assert load(probe, f"{arguments} --prefault", scratch)["faults"] < 50


def test_latencies_are_sampled_and_ordered(probe):
    figures = load(probe, f"--method flush --block 64 --once --warm --sample-every 4 --worker {CPU},dram,0,{MIB}")
    assert figures["samples"] == figures["operations"] / 4 == 4096
    assert 0 < figures["p50_ns"] <= figures["p99_ns"] <= figures["p999_ns"]
    assert figures["mean_ns"] * figures["samples"] < figures["seconds"] * 1e9


@pytest.mark.parametrize("method", ["stream", "flush-clflush"])
def test_the_ring_persists_both_counts(probe, scratch, method):
    workers = f"--worker {CPU},{scratch},0,8192 " * 2
    consumed = load(probe, f"--method {method} --block 256 --pattern ring {workers} --milliseconds 150", scratch)
    written, read = (struct.unpack("Q", os.pread(scratch, 8, offset))[0] for offset in (0, 2048))
    assert 0 < consumed["operations"] == read <= written <= read + 16
    assert struct.unpack("Q", os.pread(scratch, 8, 4096 + (written - 1) % 16 * 256)) == (written - 1,)


@pytest.mark.parametrize("method", ["stream", "msync", "fdatasync"])
def test_a_log_grows_up_to_its_limit(probe, scratch, method):
    os.ftruncate(scratch, 0)
    load(probe, f"--method {method} --block 8192 --pattern grow --once --worker any,{scratch},0,{MIB}", scratch)
    assert os.pread(scratch, 2 * MIB, 0) == os.pread(scratch, 8192, 0) * 128 != bytes(MIB)


def test_a_file_with_a_name_is_never_written(probe, tmp_path):
    (tmp_path / "data").write_bytes(b"x" * MIB)
    with open(tmp_path / "data", "r+b") as file:
        done = attempt(probe, f"--method stream --block 64 --worker any,{file.fileno()},0,{MIB}", file.fileno())
    assert done.returncode == 2
    assert (tmp_path / "data").read_bytes() == b"x" * MIB


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("--map-sync", 1, "mapping with MAP_SYNC failed"),
        ("--worker 1023,dram,0,4096", 1, "pinning failed"),
        ("--block 100", 2, "multiple of 64"),
        ("--block -64", 2, "whole number"),
        ("--block 99999999999999999999999", 2, "whole number"),
        ("--block 8192", 2, "at least one block"),
        ("--method str", 2, "method is unknown"),
        ("--align 5000", 2, "power of two"),
        ("--pattern ring", 2, "two workers"),
        ("--pattern grow", 2, "start empty"),
        ("--worker 0,dram,0", 2, "--worker takes"),
        ("--worker 0,999,0,4096", 2, "not open"),
        ("--worker any,{scratch},0,8388608", 2, "too short"),
        ("--block", 2, "lacks its value"),
    ],
)
def test_what_cannot_be_done_is_named(probe, scratch, arguments, status, said):
    words = f"--method stream --block 64 --worker any,{scratch},0,4096 {arguments.format(scratch=scratch)}"
    done = attempt(probe, words, scratch)
    assert (done.returncode, done.stdout) == (status, "")
    assert said in done.stderr


def test_a_tethered_command_dies_with_its_caller(probe):
    tethered = [probe, "load", "tether", "sh", "-c", "echo up; exec sleep 30"]
    caller = subprocess.Popen([sys.executable, "-c", f"import subprocess; subprocess.run({tethered})"], stdout=-1)
    assert caller.stdout.readline() == b"up\n"
    killed = time.monotonic()
    caller.kill()
    caller.communicate()  # ends when the last holder of the pipe does
    assert time.monotonic() - killed < 25


def test_every_pass_of_a_refaulting_load_faults_again(probe, scratch):
    figures = load(
        probe, f"--method stream --block 4096 --pattern refault --small-pages --worker any,{scratch},0,8192", scratch
    )
    assert figures["faults"] >= figures["operations"] > 0


def test_the_sandbox_runs_nothing_as_root(probe, tmp_path):
    done = subprocess.run(
        [probe, "sandbox", "0", "0", "0", "0", "touch", tmp_path / "ran"], capture_output=True, check=False
    )
    assert (done.returncode, os.listdir(tmp_path)) == (2, [])


def test_memory_is_measured_only_on_the_numa_node_that_is_named(probe):
    own = re.search(r"Mems_allowed_list:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    load = f"--method load --block 64 --worker any,dram,0,{4 * MIB} --memory-node"
    assert json.loads(attempt(probe, f"{load} {own}").stdout)["operations"] > 0
    assert "binding memory to the NUMA node failed" in attempt(probe, f"{load} 1023").stderr
    assert attempt(probe, f"{load} 1024").returncode == 2
