"""The eight suites, as a pure function from what a node has to what will be measured on it."""

from __future__ import annotations

from typing import Callable, Iterator, NamedTuple, Sequence, Union

from ...plugins.module_utils.base.units import GIB, KIB, format_size, round_down, round_up
from .hardware import Processor
from .points import EMPTY, FRESH, PROBE, Crew, Gap, Point
from .profiles import Profile
from .targets import CACHED, DAX, DEVDAX, DRAM, SECTOR, Target

Steps = Iterator[Union[Point, Gap]]

HUGE_PAGES = "2 MiB pages"
DRAM_SERIES = "DRAM beside "
_LINE, _PAGE, _LOG_RECORD, _BULK = 64, 4 * KIB, 8 * KIB, 256 * KIB
_MOST_DRAM = 8 * GIB
_SAMPLED = ("--sample-every", "64")  # timing every operation would slow the load
_NEEDS = {
    SECTOR: ("mounted sector namespace", "Declare {name: sector, mode: sector}"),
    CACHED: ("fsdax namespace mounted without DAX", "Declare {name: cached, mode: fsdax, dax: false}"),
    DAX: ("DAX mount", "Declare {name: data, mode: fsdax}"),
    DEVDAX: (
        "devdax named as scratch",
        "Declare {name: scratch, mode: devdax} and name it in pmem_benchmark_scratch or with --scratch",
    ),
}
_ENGINE_PACKAGES = {"psync": "fio", "libpmem": "fio-engine-libpmem", "dev-dax": "fio-engine-dev-dax"}


class Bench(NamedTuple):
    profile: Profile
    processor: Processor
    targets: Sequence[Target]
    regions: int
    engines: Sequence[str]  # those of fio's that load
    methods: Sequence[str]  # those of the probe's that this CPU has
    free_dram: int

    @property
    def least_room(self) -> int:
        return self.profile.caches * self.processor.cache

    def first(self, *kinds: str, region: int | None = None) -> Target | None:
        """The earlier kind is preferred, then the lower region, then the most room."""
        fitting = [t for t in self.targets if t.kind in kinds and region in (None, t.region) and self.has_room(t)]
        return min(fitting, key=lambda t: (kinds.index(t.kind), t.region, -t.room), default=None)

    def has_room(self, target: Target) -> bool:
        return target.room >= max(self.least_room, target.align)

    def cpus(self, target: Target) -> tuple[int | None, ...]:
        return self.processor.near(target.numa_node)

    def ladder(self, target: Target) -> tuple[int, ...]:
        return self.profile.threads(len(self.cpus(target)))

    def crew(self, target: Target, threads: int, block: int = 0, cpus: Sequence[int | None] = ()) -> Crew:
        cpus = cpus or self.cpus(target)
        working_set = min(max(self.profile.working_set, self.least_room), target.room)
        length = max(round_down(working_set // threads, target.align), round_up(block or 1, target.align))
        return Crew(target, tuple(cpus[index % len(cpus)] for index in range(threads)), length)

    def lacking(self, suite: str, series: str, kind: str) -> Gap:
        thing, declaration = _NEEDS[kind]
        if any(target.kind == kind and not self.has_room(target) for target in self.targets):
            reason = f"There is no {thing} with room for a working set of {format_size(self.least_room)}."
            return Gap(suite, series, reason, "Free some space: a benchmark takes at most half of what is free.")
        return Gap(suite, series, f"There is no {thing}.", f"{declaration}, as inventory/benchmark.yml does.")


def plan(bench: Bench, suites: Sequence[str]) -> tuple[list[Point], list[Gap]]:
    steps = [_if_possible(bench, step) for suite in suites for step in _SUITES[suite](bench)]
    gaps = dict.fromkeys(step for step in steps if isinstance(step, Gap))
    return [step for step in steps if isinstance(step, Point)], list(gaps)


def _if_possible(bench: Bench, step: Point | Gap) -> Point | Gap:
    if isinstance(step, Gap):
        return step
    if step.engine not in (PROBE, *bench.engines):
        if not bench.engines:
            return Gap(step.suite, step.series, "fio is not installed.", "Install fio.")
        remedy = f"Install {_ENGINE_PACKAGES[step.engine]}, or a fio that was built with it."
        return Gap(step.suite, step.series, f"fio has no engine {step.engine}.", remedy)
    for crew in step.crews:
        if len(crew.cpus) * crew.length > crew.target.room:
            reason = f"{crew.target.name} has no room for {len(crew.cpus)} threads of {format_size(crew.length)} each."
            return Gap(step.suite, step.series, reason, "Use a larger namespace, or free some space.")
    return step


def _probe(suite: str, series: str, operation: str, crew: Crew, block: int, method: str, *options: str) -> Point:
    """Files on a DAX mount are mapped with MAP_SYNC, which fails unless the mapping really is direct."""
    direct = ("--map-sync",) if crew.target.kind == DAX else ()
    return Point(suite, series, operation, (crew,), block, PROBE, ("--method", method, *direct, *options))


def _mapped_on_each_region(bench: Bench, suite: str) -> Iterator[Target | Gap]:
    for region in range(bench.regions):
        yield bench.first(DAX, DEVDAX, region=region) or _lacking_on(bench, suite, region)


def _lacking_on(bench: Bench, suite: str, region: int) -> Gap:
    own = [target for target in bench.targets if target.region == region]
    return bench._replace(targets=own).lacking(suite, f"region {region}", DAX)


def _io_modes(bench: Bench) -> Steps:
    modes = (
        ("sector, cached", SECTOR, "psync", ("fdatasync",)),
        ("sector, O_DIRECT", SECTOR, "psync", ("fdatasync", "direct")),
        ("fsdax, cached", CACHED, "psync", ("fdatasync",)),
        ("fsdax, DAX", DAX, "psync", ("fdatasync",)),
        ("libpmem", DAX, "libpmem", ()),
        ("devdax", DEVDAX, "dev-dax", ()),
    )
    for kind in (SECTOR, CACHED, DAX, DEVDAX):
        target = bench.first(kind)
        of_kind = [mode for mode in modes if mode[1] == kind]
        if not target:
            yield from (bench.lacking("io-modes", series, kind) for series, *_ in of_kind)
            continue
        # Threads vary slowest, because a change in their number means new files to fill.
        for threads in bench.ladder(target):
            for series, _, engine, switches in of_kind:
                for operation in ("read", "write"):
                    yield Point("io-modes", series, operation, (bench.crew(target, threads),), _PAGE, engine, switches)


def _block_size(bench: Bench) -> Steps:
    found = [bench.first(DAX, region=region) for region in range(bench.regions)]
    yield from (_lacking_on(bench, "block-size", region) for region, target in enumerate(found) if not target)
    # Regions that share a NUMA node, as when modules aren't interleaved, share out its cores.
    shares = {}
    for target in filter(None, found):
        neighbours = [other for other in found if other and bench.cpus(other) == bench.cpus(target)]
        cpus = bench.cpus(target)
        shares[target] = cpus[neighbours.index(target) :: len(neighbours)] or cpus[:1]
    for threads in bench.profile.threads(min(map(len, shares.values()))) if shares else ():
        crews = tuple(bench.crew(target, threads, cpus=cpus) for target, cpus in shares.items())
        for block in bench.profile.read_blocks:
            yield Point("block-size", "libpmem", "read", crews, block, "libpmem")


def _huge_pages(bench: Bench) -> Steps:
    target = bench.first(DAX)
    if not target:
        yield bench.lacking("huge-pages", "both page sizes", DAX)
        return
    for threads in bench.ladder(target):
        crew = bench.crew(target, threads)
        for series, options in ((HUGE_PAGES, ()), ("4 KiB pages", ("--small-pages",))):
            yield _probe("huge-pages", series, "read", crew, _PAGE, "copy", "--pattern", "random", *options)


def _first_touch(bench: Bench) -> Steps:
    ways = (
        ("POSIX", DAX, "pwrite", "pread", ()),
        ("fsdax, faulting", DAX, "stream", "copy", ()),
        ("fsdax, prefaulted", DAX, "stream", "copy", ("--prefault",)),
        ("devdax", DEVDAX, "stream", "copy", ()),
    )
    writes, reads = [], []
    for series, kind, write, read, options in ways:
        target = bench.first(kind)
        if not target:
            yield bench.lacking("first-touch", series, kind)
            continue
        for block in bench.profile.touch_blocks:
            crew = bench.crew(target, bench.ladder(target)[-1], max(bench.profile.touch_blocks))
            point = _probe("first-touch", series, "write", crew, block, write, "--once", *options)
            writes.append(point if options else point._replace(files=FRESH))
            reads.append(_probe("first-touch", series, "read", crew, block, read, "--once", *options))
    yield from writes + reads


def _flush(bench: Bench) -> Steps:
    target = bench.first(DAX, DEVDAX)
    if not target:
        yield bench.lacking("flush", "every instruction", DAX)
        return
    names = {f"flush-{name}": name for name in ("clflush", "clflushopt", "clwb")}
    names.update({f"stream-{width}": f"non-temporal, {width}" for width in ("sse2", "avx", "avx512")})
    for method, series in names.items():
        if method not in bench.methods:
            yield Gap("flush", series, "This CPU lacks the instruction.")
            continue
        for block in bench.profile.flush_blocks:
            options = ("--pattern", "random", "--prefault", *_SAMPLED)
            yield _probe("flush", series, "write", bench.crew(target, 1), block, method, *options)
    for series, method in (("clflush", "flush-clflush"), ("non-temporal", "stream")):
        for block in bench.profile.flush_blocks:
            # The ring lies in the first thread's share, which is half of the working set.
            yield _probe(
                "flush", series, "ring", bench.crew(target, 2), block, method, "--pattern", "ring", "--prefault"
            )


def _log_sync(bench: Bench) -> Steps:
    target = bench.first(DAX)
    if not target:
        yield bench.lacking("log-sync", "every way to sync", DAX)
        return
    ways = (("write + fdatasync", "fdatasync"), ("copy + msync", "msync"), ("non-temporal copy + fence", "stream"))
    crew = bench.crew(target, 1)
    for series, method in ways:
        yield _probe("log-sync", series, "overwrite", crew, _LOG_RECORD, method, "--prefault", *_SAMPLED)
    for series, method in ways:
        point = _probe("log-sync", series, "append", crew, _LOG_RECORD, method, "--pattern", "grow", *_SAMPLED)
        yield point._replace(files=EMPTY)


def _numa(bench: Bench) -> Steps:
    nodes = sorted((node, cpus) for node, cpus in bench.processor.cores.items() if node is not None)
    if not nodes:
        yield Gap("numa", "every node", "The kernel shows no NUMA nodes.")
    for target in _mapped_on_each_region(bench, "numa"):
        if isinstance(target, Gap):
            yield target
            continue
        for node, cpus in nodes:
            place = "" if target.numa_node is None else " (local)" if node == target.numa_node else " (remote)"
            series = f"node {node} to region {target.region}{place}"
            crew = bench.crew(target, min(4, *(len(cpus) for _, cpus in nodes)), cpus=cpus)
            for operation, method in (("read", "load"), ("write", "stream")):
                yield _probe("numa", series, operation, crew, _LOG_RECORD, method, "--prefault", *_SAMPLED)


def _media(bench: Bench) -> Steps:
    dram_nodes = set()
    for target in _mapped_on_each_region(bench, "media"):
        if isinstance(target, Gap):
            yield target
            continue
        series = f"region {target.region}"
        yield from _medium(bench, series, target)
        dram = Target(DRAM, "DRAM", "", min(bench.free_dram // 4, _MOST_DRAM), numa_node=target.numa_node)
        if not bench.has_room(dram):
            yield Gap("media", DRAM_SERIES + series, "Too little DRAM is free.")
        elif target.numa_node not in dram_nodes:
            dram_nodes.add(target.numa_node)
            yield from _medium(bench, DRAM_SERIES + series, dram)


def _medium(bench: Bench, series: str, target: Target) -> Steps:
    for operation, method, *options in (
        ("random load", "load", "--pattern", "random"),
        ("sequential load", "load"),
        ("store and flush", "flush", "--pattern", "random", "--warm"),
    ):
        options += ("--prefault", "--sample-every", "1")
        yield _probe("media", series, operation, bench.crew(target, 1), _LINE, method, *options)
    for threads in bench.ladder(target):
        for operation, method in (("read", "load"), ("write", "stream")):
            yield _probe("media", series, operation, bench.crew(target, threads), _BULK, method, "--prefault")


_SUITES: dict[str, Callable[[Bench], Steps]] = {
    "io-modes": _io_modes,
    "block-size": _block_size,
    "huge-pages": _huge_pages,
    "first-touch": _first_touch,
    "flush": _flush,
    "log-sync": _log_sync,
    "numa": _numa,
    "media": _media,
}
