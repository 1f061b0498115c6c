"""A scratch directory, and the unprivileged processes that work in it. Both go when pmem-bench does, however it ends.

The probe gives each command namespaces of its own: no network, no other process in sight, and the directory at INSIDE.
"""

from __future__ import annotations

import os
import pwd
import re
import stat
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from typing import Callable, Iterator, Sequence

from ....plugins.module_utils.base import commands
from ....plugins.module_utils.base.errors import NodeError, TimedOut
from ....plugins.module_utils.base.files import list_directory
from ...common.bundle import probe_path
from ..workspaces import Workspace, require_on

INSIDE = "/run/scratch"  # as in validation/probe/sandbox.c
USER = "nobody"
START_SECONDS = 600
_NAME = re.compile(r"\.pmem-bench-[0-9a-f]{16}")
_DIRECTORY = os.O_RDONLY | os.O_DIRECTORY
# Reads until pmem-bench's end of the pipe closes. It tries again, since a dying server may still be making files.
_JANITOR = """trap '' HUP INT TERM; read -r nothing
for try in 1 2 3 4 5; do rm -rf --one-file-system -- "$SCRATCH" && exit; sleep "$try"; done; exit 1"""


class Sandbox:
    def __init__(self, workspace: Workspace, cpus: Sequence[int | None]) -> None:
        try:
            self._account = pwd.getpwnam(USER)
        except KeyError:
            raise NodeError(f"this node has no account {USER} to run it as") from None
        self._cpus = {cpu for cpu in cpus if cpu is not None} or os.sched_getaffinity(0)
        self._processes: list[subprocess.Popen[bytes]] = []
        name = f".pmem-bench-{os.urandom(8).hex()}"
        self._path = os.path.join(workspace.path, name)
        with ExitStack() as undo:
            parent = _closed_by(undo, os.open(workspace.path, _DIRECTORY))
            require_on(workspace.namespace, parent)
            self._lifeline, held_end = os.pipe()
            _closed_by(undo, self._lifeline)
            undo.callback(self._wait_for_all)
            _closed_by(undo, held_end)
            self._janitor = self._start_janitor(parent, name)  # first, so that there is never a directory without one
            self._directory = _closed_by(undo, self._make_directory(parent, name))
            self._undo = undo.pop_all()

    def _start_janitor(self, parent: int, name: str) -> subprocess.Popen[bytes]:
        """In a session of its own, which a signal to pmem-bench's process group doesn't reach."""
        janitor = subprocess.Popen(
            ["sh", "-c", _JANITOR],
            stdin=self._lifeline,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=f"/proc/self/fd/{parent}",
            env={"PATH": commands.SYSTEM_PATH, "SCRATCH": name},
            pass_fds=commands.inherited_descriptors,
            start_new_session=True,
        )
        self._processes.append(janitor)
        return janitor

    def _make_directory(self, parent: int, name: str) -> int:
        """The application's own, inside one that only root can enter."""
        os.mkdir(name, 0o700, dir_fd=parent)
        with ExitStack() as opened:
            outer = _closed_by(opened, os.open(name, _DIRECTORY | os.O_NOFOLLOW, dir_fd=parent))
            if os.fstat(outer).st_uid != os.geteuid():
                raise NodeError(f"{self._path} doesn't belong to root, although root has just created it")
            os.mkdir("data", 0o700, dir_fd=outer)
            os.chown("data", self._account.pw_uid, self._account.pw_gid, dir_fd=outer, follow_symlinks=False)
            return os.open("data", _DIRECTORY | os.O_NOFOLLOW, dir_fd=outer)

    def run(self, command: Sequence[str], seconds: float = START_SECONDS) -> str:
        """The output of a command that has to succeed."""
        with self._started(command) as (process, output):
            try:
                process.wait(seconds)
            except subprocess.TimeoutExpired:
                raise TimedOut(f"{os.path.basename(command[0])} did not finish within {seconds:g} s") from None
            if process.returncode:
                raise _failure(command, output())
            return output()

    def serve(self, command: Sequence[str], is_ready: Callable[[], bool]) -> None:
        """Starts a server, which runs until the sandbox is closed."""
        deadline = time.monotonic() + START_SECONDS
        with self._started(command) as (process, output):
            while not is_ready():
                if process.poll() is not None:
                    raise _failure(command, output())
                if time.monotonic() > deadline:
                    raise TimedOut(f"{os.path.basename(command[0])} did not start within {START_SECONDS} s")
                time.sleep(0.2)

    def has(self, name: str) -> bool:
        return name in os.listdir(self._directory)

    def succeeds(self, command: Sequence[str]) -> bool:
        with suppress(NodeError):
            self.run(command, commands.DEFAULT_SECONDS)
            return True
        return False

    @contextmanager
    def _started(self, command: Sequence[str]) -> Iterator[tuple[subprocess.Popen[bytes], Callable[[], str]]]:
        """Not through base.commands: this one is not waited for, and gets none of root's environment."""
        descriptors = (self._lifeline, self._directory)
        numbers = map(str, (*descriptors, self._account.pw_uid, self._account.pw_gid))
        with open(os.memfd_create("output"), "rb") as log:
            process = subprocess.Popen(
                [probe_path(), "sandbox", *numbers, *command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={"PATH": commands.SYSTEM_PATH, "LC_ALL": "C", "HOME": INSIDE, "TMPDIR": INSIDE},
                pass_fds=descriptors,
                preexec_fn=lambda: os.sched_setaffinity(0, self._cpus),  # pylint: disable=subprocess-popen-preexec-fn
            )
            self._processes.append(process)
            yield process, lambda: os.pread(log.fileno(), os.fstat(log.fileno()).st_size, 0).decode(errors="replace")

    def close(self) -> None:
        self._undo.close()
        if self._janitor.returncode != 0:
            raise NodeError(f"{self._path} could not be removed. The next benchmark there tries again")

    def _wait_for_all(self) -> None:
        for process in self._processes:
            with suppress(subprocess.TimeoutExpired):  # a process stuck on failing media can't be reaped
                process.wait(commands.DEFAULT_SECONDS)


def _closed_by(stack: ExitStack, descriptor: int) -> int:
    stack.callback(os.close, descriptor)
    return descriptor


def _failure(command: Sequence[str], output: str) -> NodeError:
    return NodeError(
        f"{os.path.basename(command[0])} failed: {' '.join(output.split())[-500:] or 'it printed nothing'}"
    )


def remove_leftovers(directory: str) -> None:
    """Removes what is left after a power cut, or a kill of the clean-up process too. The caller holds the lock."""
    for name in filter(_NAME.fullmatch, list_directory(directory)):
        path = os.path.join(directory, name)
        with suppress(OSError):
            status = os.lstat(path)
            is_ours = (
                stat.S_ISDIR(status.st_mode) and status.st_uid == 0 and stat.S_IMODE(status.st_mode) & 0o777 == 0o700
            )
            if is_ours and set(os.listdir(path)) <= {"data"}:
                commands.attempt(["rm", "-rf", "--one-file-system", "--", path])
