"""fio: its jobs, and what it says of them."""

from __future__ import annotations

import json
import os
import shlex
import shutil
from contextlib import contextmanager
from string import Template
from typing import Iterator, Sequence

from ...plugins.module_utils.adapters.host.fio_engines import ENGINES
from ...plugins.module_utils.base import commands
from ...plugins.module_utils.base.atomic import replace_text
from ...plugins.module_utils.base.errors import NodeError
from ..common.bundle import read_bundled
from ..common.probe_output import Load
from . import probe
from .points import Point, WorkerGroup
from .probe import Share
from .profiles import Profile
from .workspaces import DEVDAX

_PRIVATE = "/run/daxready-bench"
# Read at the start: a run takes hours, and a playbook or a build may replace the program's file meanwhile.
_PARTS = {name: read_bundled(f"templates/fio/{name}.fio").decode() for name in ("common", "files", *ENGINES)}


def job_name(point: Point) -> str:
    return f"{point.file_stem}.fio"


def job_text(point: Point, profile: Profile, token: str) -> str:
    """Only the places are left for fio to take from its environment, so that a kept job needs no other variable.

    No path enters a job's options: fio would read `:`, `#` and `${` in one as its own syntax.
    """
    places = [f"{_variable(group)}={_for_a_comment(_by_hand(group))}" for group in point.groups]
    head = _PARTS["common"] + _PARTS[point.engine] + ("" if point.engine == "dev-dax" else _PARTS["files"])
    settings = Template(head).substitute(
        TITLE=f"{point.suite}: {point.series}, random {point.operation}s of {point.block} B",
        COMMAND=f"{' '.join(places)} fio {job_name(point)}",
        OPERATION=point.operation,
        BLOCK=point.block,
        WRITE_BLOCK="2m" if point.operation == "read" else point.block,
        RUNTIME_MS=max(1, round(profile.fio_seconds * 1000)),
        RAMP_MS=round(profile.ramp_seconds * 1000),
        DIRECT=int("direct" in point.options),
        FDATASYNC=int("fdatasync" in point.options),
    )
    return settings + "".join(f"{line}\n" for group in point.groups for line in _threads(group, token))


def _threads(group: WorkerGroup, token: str) -> Iterator[str]:
    place = f"${{{_variable(group)}}}"
    for index, cpu in enumerate(group.cpus):
        yield f"\n[{_variable(group).lower()}-thread{index}]"
        if group.workspace.kind == DEVDAX:  # its engine ignores offsets, so the threads share the whole working set
            yield from (f"filename={place}", f"size={group.length * len(group.cpus)}")
        else:
            yield from (f"directory={place}", f"filename={_file_name(token, index)}", f"size={group.length}")
        if cpu is not None:
            yield f"cpus_allowed={cpu}"


def _variable(group: WorkerGroup) -> str:
    if group.workspace.is_compared:
        return "DIRECTORY"
    return "SCRATCH_DEVICE" if group.workspace.kind == DEVDAX else f"REGION{group.workspace.region}"


def _by_hand(group: WorkerGroup) -> str:
    # Never the device's name: by the time the job is rerun it may hold data, or be another device's.
    return "..." if group.workspace.kind == DEVDAX else group.workspace.path


def _for_a_comment(path: str) -> str:
    return shlex.quote(path) if path.isprintable() and len(path) < 200 else "..."


def _file_name(token: str, index: int) -> str:
    return f"pmem-bench-{token}.{index}"


def run(point: Point, shares: Sequence[Sequence[Share]], profile: Profile, jobs: str) -> Load:
    """Runs the job with links that lead its file names to scratch files, and keeps a copy of it in `jobs`."""
    token = os.urandom(8).hex()
    job = job_text(point, profile, token)
    replace_text(os.path.join(jobs, job_name(point)), job, durable=False)
    with _private_directory() as links:
        # Not the copy: a job can run commands as root, and whoever owns `jobs` could swap it.
        path = os.path.join(links, job_name(point))
        replace_text(path, job, durable=False)
        settings = [f"{_variable(group)}={_link(group, own, links, token)}" for group, own in zip(point.groups, shares)]
        # Unless told to be read-only, the libpmem engine first rewrites its files, which are already filled.
        flags = ["--output-format=json", "--eta=never", *(["--readonly"] if point.operation == "read" else [])]
        completed = commands.attempt(
            probe.tethered(["env", *settings, "fio", *flags, path]),
            probe.time_limit(profile.fio_seconds + profile.ramp_seconds, point.working_set),
        )
    if completed.status:
        raise NodeError(f"fio failed: {probe.describe_failure(completed)}")
    figures = parse(completed.stdout, point)
    figures["job"] = job_name(point)
    return figures


@contextmanager
def _private_directory() -> Iterator[str]:
    """One fixed place, which the node's lock guards, so that killed runs don't pile up links."""
    shutil.rmtree(_PRIVATE, ignore_errors=True)
    os.mkdir(_PRIVATE, 0o700)
    try:
        yield _PRIVATE
    finally:
        shutil.rmtree(_PRIVATE, ignore_errors=True)


def _link(group: WorkerGroup, shares: Sequence[Share], links: str, token: str) -> str:
    if group.workspace.kind == DEVDAX:
        return f"/proc/self/fd/{shares[0].descriptor}"
    directory = os.path.join(links, _variable(group))
    os.mkdir(directory)
    for index, share in enumerate(shares):
        os.symlink(f"/proc/self/fd/{share.descriptor}", os.path.join(directory, _file_name(token, index)))
    return directory


def parse(output: str, point: Point) -> Load:
    try:
        # Warnings may come before and after the JSON.
        job = json.JSONDecoder().raw_decode(output, output.index("{\n"))[0]["jobs"][0]
        if job["error"]:
            raise NodeError(f"fio failed: {os.strerror(job['error'])}")
        side = job[point.operation]
        figures: Load = {"operations": side["total_ios"], "seconds": side["runtime"] / 1000}
        # fio times a write and its fdatasync apart, so it has no latency for the two together.
        if side["total_ios"] and not (point.operation == "write" and "fdatasync" in point.options):
            percentiles = side["clat_ns"]["percentile"]
            figures["mean_ns"] = side["clat_ns"]["mean"]
            figures["p50_ns"] = percentiles["50.000000"]
            figures["p99_ns"] = percentiles["99.000000"]
            figures["p999_ns"] = percentiles["99.900000"]
    except (IndexError, KeyError, TypeError, ValueError) as error:
        raise NodeError(f"fio's output can't be read ({error!r}): {output[:200]!r}") from error
    return figures
