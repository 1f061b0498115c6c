"""The probe on this machine's real CPU and ordinary memory, as shipped and under the sanitizers."""

import json
import os
import re
import subprocess

import pytest
from ansible_collections.daxready.pmem.validation import build
from ansible_collections.daxready.pmem.validation.common import bundle
from ansible_collections.daxready.pmem.validation.common.probe_output import WIDTHS
from ansible_collections.daxready.pmem.validation.pmem_validate import probe
from ansible_collections.daxready.pmem.validation.pmem_validate.checks import probe_results
from ansible_collections.daxready.pmem.validation.pmem_validate.result import CouldNotRun

MIB = 1 << 20


@pytest.fixture(scope="module", params=["shipped", "sanitized"])
def binary(request, program, tmp_path_factory):
    if request.param == "shipped":
        return bundle.probe_path()
    path = tmp_path_factory.mktemp("probe") / "probe"
    build.compile_probe(path, "-O0", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
    return str(path)


@pytest.fixture
def measure(binary, monkeypatch):
    monkeypatch.setattr(probe, "probe_path", lambda: binary)
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # the probe has no heap, and the detector needs ptrace
    return lambda *words: probe.measure(60, *words)


@pytest.fixture
def device(tmp_path):
    """A file can be mapped as a devdax can."""
    path = tmp_path / "device"
    path.write_bytes(os.urandom(2 * MIB))
    return path


def test_it_finds_the_instructions_that_the_kernel_lists(measure):
    with open("/proc/cpuinfo") as cpuinfo:
        flags = next(line for line in cpuinfo if line.startswith("flags")).split()
    cpu = measure("cpu")
    assert (cpu["sse2"], cpu["avx"], cpu["avx512"]) == (True, "avx" in flags, "avx512f" in flags)
    assert cpu["flush"] == next(flush for flush in ("clwb", "clflushopt", "clflush") if flush in flags)


def test_an_ordinary_file_fails_page_cache_bypass_and_is_gone_afterwards(measure, tmp_path):
    seen = measure("page-cache", tmp_path, 0)
    assert (seen["map_sync"], seen["cached_pages"]) == (False, seen["pages"])
    assert probe_results.page_cache(seen, None).status == "fail"
    assert not list(tmp_path.iterdir())


def test_direct_io_reads_back_what_it_wrote(measure):
    assert measure("direct-io", build.ROOT / "build")["read_back"]


def test_faults_are_counted(measure, tmp_path):
    seen = measure("faults", tmp_path, 0, 4 * MIB)
    assert (seen["units"], seen["map_sync"]) == (2, False)
    assert 0 < seen["faults"] < 1100


def test_the_control_notices_the_wrong_device(measure):
    elsewhere = build.ROOT / "build" / "work" / f"not-the-device-{os.getpid()}"
    with open(elsewhere, "wb") as file, pytest.raises(CouldNotRun) as error:
        try:
            file.truncate(4 << 40)
            probe_results.stores(measure("file-stores", elsewhere.parent, elsewhere), None)
        finally:
            elsewhere.unlink()
    assert error.value.result.cause in ("control-failed", "io-error")  # the latter where there is no FIEMAP


def test_every_width_stores_the_right_bytes_and_the_device_is_put_back(measure, device):
    before, cpu = device.read_bytes(), measure("cpu")
    seen = measure("device-stores", device, 2 * MIB)
    assert {width: seen.get(width, False) for width in WIDTHS} == {width: cpu[width] for width in WIDTHS}
    assert "cached_ns" in measure("cpu-cache", device, 2 * MIB, "streaming")
    assert device.read_bytes() == before


def test_sigbus_is_reported(measure, device):
    with pytest.raises(CouldNotRun) as error:
        measure("faults", device, 2 * MIB, 8 * MIB)
    assert error.value.result.cause == "sigbus"


def test_a_failed_step_is_named(binary, tmp_path):
    done = subprocess.run([binary, "page-cache", tmp_path / "absent", "0"], capture_output=True)
    assert (done.returncode, json.loads(done.stdout)) == (1, {"failed": "create a scratch file", "errno": 2})


@pytest.mark.parametrize("words", ["", "nonsense", "faults /tmp 0", "faults /tmp 0 -4096", "page-cache /tmp 100"])
def test_wrong_usage(binary, words):
    done = subprocess.run([binary, *words.split()], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("usage")


@pytest.mark.parametrize(("stores", "status"), [("streaming", "pass"), ("ordinary", "fail")])
def test_cpu_cache_bypass_tells_streaming_stores_from_ordinary_ones(program, tmp_path, stores, status):
    if probe.read_cpu(60).emulated:
        pytest.skip("an emulated CPU has no cache")
    result = probe_results.cpu_cache(probe.measure(60, "cpu-cache", tmp_path, 0, stores))
    assert result.status == status, result.summary


@pytest.mark.parametrize(
    ("number", "cause"), [(28, "filesystem-full"), (122, "filesystem-full"), (30, "read-only"), (5, "io-error")]
)
def test_errors_get_their_own_causes(number, cause):
    assert probe.explain("allocate", number, "/mnt/x").result[:2] == ("error", cause)


def test_the_probe_runs_where_memory_files_may_not(program, monkeypatch):
    def refuse(*_arguments):
        raise PermissionError

    monkeypatch.setattr(os, "memfd_create", refuse)
    monkeypatch.setattr(bundle, "_probe_descriptor", None)
    assert "memfd" not in os.readlink(bundle.probe_path())
    assert probe.read_cpu(60).flush


def test_streamed_bytes_stay_and_are_copied_out_and_no_others_are_touched(measure, device, tmp_path):
    before, stored = device.read_bytes(), os.urandom(64 << 10)
    (tmp_path / "source").write_bytes(stored)
    (tmp_path / "copy").touch()
    measure("stream-in", device, 2 * MIB, len(stored), tmp_path / "source")
    measure("copy-out", device, 2 * MIB, len(stored), tmp_path / "copy")
    assert device.read_bytes() == stored + before[len(stored) :]
    assert (tmp_path / "copy").read_bytes() == stored

    with pytest.raises(CouldNotRun, match="read the bytes to store"):
        measure("stream-in", device, 2 * MIB, 2 * len(stored), tmp_path / "source")


def own_numa_node():
    with open("/proc/self/status") as status:
        allowed = next(line for line in status if line.startswith("Mems_allowed_list"))
    return int(re.search(r"\d+", allowed)[0])


def test_bound_pages_are_found_on_their_node_and_counted_only_inside_the_ranges(measure):
    everywhere = measure("ram", own_numa_node(), MIB, 0, 4096, 4096, 1 << 60)
    nowhere = measure("ram", own_numa_node(), MIB, 1 << 59, 1 << 60)
    assert (everywhere["pages"], everywhere["pages_on_node"], everywhere["wrong_pages"]) == (256, 256, 0)
    assert everywhere["pages_in_device"] == everywhere["pages_with_address"]
    assert nowhere["pages_in_device"] == 0


def test_a_numa_node_without_memory_takes_no_pages(measure):
    with pytest.raises(CouldNotRun, match="bind memory to the NUMA node"):
        measure("ram", 1023, MIB)


@pytest.mark.parametrize("words", ["0", "0 0", f"0 {1 << 30}", "1024 4096", "-1 4096", "0 4096 0", "0 4096 0 x"])
def test_the_probe_never_takes_much_ram_or_guesses_at_its_operands(binary, words):
    assert subprocess.run([binary, "ram", *words.split()], capture_output=True).returncode == 2
