"""What other processes hold: open files, directories, mappings, and mount namespaces."""

from __future__ import annotations

import os
from collections import defaultdict
from typing import Iterator, Mapping, NamedTuple

from ...base.files import list_directory, read_attribute
from ...base.time_limit import answers_in_time
from ..mounts import propagation
from .inodes import Held, held_through

PROC = "/proc"
ANSWER_SECONDS = 10.0
_UDEV = ("(udev-worker)", "systemd-udevd")  # it opens every new device for a moment


class Survey(NamedTuple):
    """Processes are given as "process 7 (name)"."""

    holders: Mapping[Held, set[str]]
    unseen: frozenset[str]  # those that could not be looked at in full
    own_mounts: propagation.Table
    other_mounts: Mapping[str, propagation.Table]  # by a process that sees them


class _Process(NamedTuple):
    title: str
    command: str
    directory: str  # in /proc


def survey() -> Survey:
    processes, unseen = _list_processes()
    owners = {path: process.title for process in processes for path in _paths_to_look_at(process)}
    answers = answers_in_time(_look_at, list(owners), ANSWER_SECONDS)
    holders = defaultdict(set)
    for path, title in owners.items():
        if path not in answers:
            unseen.add(title)
        for held in answers.get(path, ()):
            holders[held].add(title)
    return Survey(dict(holders), frozenset(unseen), _mount_table(f"{PROC}/self"), _other_mount_tables(processes))


def _list_processes() -> tuple[list[_Process], set[str]]:
    """The processes that can be looked at, and the titles of those that may not be."""
    processes, forbidden = [], set()
    for pid in sorted(filter(str.isdigit, list_directory(PROC)), key=int):
        if int(pid) == os.getpid():
            continue
        command = read_attribute(f"{PROC}/{pid}/comm") or ""
        title = f"process {pid} ({command})"
        try:
            thread = _running_thread(pid)
        except PermissionError:
            forbidden.add(title)
            continue
        if thread:
            processes.append(_Process(title, command, f"{PROC}/{thread}"))
    return processes, forbidden


def _running_thread(pid: str) -> str | None:
    """None for a kernel thread or a zombie. A process whose first thread has ended shows its files under the others."""
    if _has_program(pid):
        return pid
    return next(filter(_has_program, list_directory(f"{PROC}/{pid}/task")), None)


def _has_program(thread: str) -> bool:
    try:
        return bool(os.readlink(f"{PROC}/{thread}/exe"))
    except (FileNotFoundError, ProcessLookupError):
        return False


def _paths_to_look_at(process: _Process) -> Iterator[str]:
    yield f"{process.directory}/maps"
    if process.command not in _UDEV:
        yield f"{process.directory}/cwd"
        yield f"{process.directory}/root"
        yield from (f"{process.directory}/fd/{fd}" for fd in list_directory(f"{process.directory}/fd"))


def _look_at(path: str) -> set[Held]:
    directory, name = os.path.split(path)
    return set(filter(None, _mapped(directory) if name == "maps" else [held_through(path)]))


def _mapped(directory: str) -> Iterator[Held | None]:
    """Reading `maps` waits for a lock that a process can hold while it is stuck on a dead mount."""
    rows = (line.split(None, 5) for line in (read_attribute(f"{directory}/maps") or "").split("\n") if line)
    files = {(row[3], row[4]): (row[0], row[-1]) for row in rows if row[4] != "0"}
    for (filesystem, _inode), (addresses, name) in files.items():
        yield Held("filesystem", ":".join(str(int(part, 16)) for part in filesystem.split(":")))
        if "/dev/" in name or "dax" in name or "pmem" in name:
            span = "-".join(f"{int(address, 16):x}" for address in addresses.split("-"))
            yield held_through(f"{directory}/map_files/{span}")


def _other_mount_tables(processes: list[_Process]) -> dict[str, propagation.Table]:
    own_namespace = _link(f"{PROC}/self/ns/mnt")
    tables, views = {}, set()
    for process in processes:
        namespace = _link(f"{process.directory}/ns/mnt")
        # A process sees only the mounts beneath its root.
        view = (namespace, _link(f"{process.directory}/root"))
        if namespace != own_namespace and view not in views:
            tables[process.title] = _mount_table(process.directory)
            if tables[process.title]:  # or else it has just ended, and the next one has to tell
                views.add(view)
    return tables


def _mount_table(directory: str) -> propagation.Table:
    return propagation.parse(read_attribute(f"{directory}/mountinfo") or "")


def _link(path: str) -> str | None:
    try:
        return os.readlink(path)
    except OSError:
        return None
