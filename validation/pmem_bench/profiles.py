"""How long and how finely to measure."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...plugins.module_utils.base.units import GIB, KIB, MIB

_LONGEST = 60  # seconds; an application's logs grow for as long as it runs


class Profile(NamedTuple):
    name: str
    fio_seconds: float
    ramp_seconds: float
    probe_seconds: float
    long_seconds: float  # for what needs whole seconds: an application, or enough of perf's samples
    repeats: int  # of each side of a question
    working_set: int  # on each region, where there is room
    caches: int  # the working set is at least this many last-level caches
    thread_steps: tuple[int, ...]  # below one thread on every core, which is always tried
    read_blocks: tuple[int, ...]
    touch_blocks: tuple[int, ...]
    flush_blocks: tuple[int, ...]

    def threads(self, cores: int) -> tuple[int, ...]:
        if self.name == "tiny":  # several threads even on one core, since it is there to try everything
            return self.thread_steps
        return (*(step for step in self.thread_steps if step < cores), cores)

    def lasting(self, seconds: float) -> Profile:
        return self._replace(
            fio_seconds=seconds,
            ramp_seconds=min(self.ramp_seconds, seconds / 4),
            probe_seconds=seconds,
            long_seconds=min(math.ceil(seconds), _LONGEST),
        )


QUICK = Profile(
    name="quick",
    fio_seconds=0.3,
    ramp_seconds=0.1,
    probe_seconds=0.2,
    long_seconds=2,
    repeats=5,
    working_set=512 * MIB,
    caches=4,
    thread_steps=(1, 8),
    read_blocks=(128, 4 * KIB, 256 * KIB),
    touch_blocks=(128, 4 * KIB, 16 * MIB),
    flush_blocks=(64, 256, 4 * KIB),
)
FULL = Profile(
    name="full",
    fio_seconds=120,
    ramp_seconds=30,
    probe_seconds=10,
    long_seconds=30,
    repeats=7,
    working_set=630 * GIB,
    caches=4,
    thread_steps=(1, 2, 4, 8, 12, 16, 20, 24, 32, 48),
    read_blocks=(128, 256, 512, KIB, 4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB),
    touch_blocks=(128, 256, KIB, 4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB, MIB, 4 * MIB, 16 * MIB),
    flush_blocks=(64, 128, 256, 512, KIB, 2 * KIB, 4 * KIB),
)
TINY = Profile(
    name="tiny",
    fio_seconds=0.1,
    ramp_seconds=0,
    probe_seconds=0.05,
    long_seconds=1,
    repeats=3,
    working_set=4 * MIB,
    caches=0,
    thread_steps=(2,),
    read_blocks=(128, 256 * KIB),
    touch_blocks=(128, MIB),
    flush_blocks=(64, 4 * KIB),
)
BY_NAME = {profile.name: profile for profile in (QUICK, FULL, TINY)}
