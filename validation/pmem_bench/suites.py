"""The eight suites, as a pure function from what a node has to what will be measured on it."""

from __future__ import annotations

from typing import Callable, Iterator, NamedTuple, Sequence, Union

from ...plugins.module_utils.base.units import GIB, KIB, format_size, round_down, round_up
from ...plugins.module_utils.contracts.benchmark import Suite
from .hardware import Processor
from .points import EMPTY, FRESH, PROBE, Point, Skipped, WorkerGroup
from .profiles import Profile
from .workspaces import CACHED, DAX, DEVDAX, DRAM, SECTOR, Workspace

Steps = Iterator[Union[Point, Skipped]]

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
    workspaces: Sequence[Workspace]
    regions: Sequence[int]  # each one's {index}
    engines: Sequence[str]  # those of fio's that load
    methods: Sequence[str]  # those of the probe's that this CPU has
    free_dram: int

    @property
    def least_room(self) -> int:
        return self.profile.caches * self.processor.cache

    def first(self, *kinds: str, region: int | None = None) -> Workspace | None:
        """The earlier kind is preferred, then the lower region, then the most room."""
        fitting = [t for t in self.workspaces if t.kind in kinds and region in (None, t.region) and self.has_room(t)]
        return min(fitting, key=lambda t: (kinds.index(t.kind), t.region, -t.room), default=None)

    def has_room(self, workspace: Workspace) -> bool:
        return workspace.room >= max(self.least_room, workspace.align)

    def cpus(self, workspace: Workspace) -> tuple[int | None, ...]:
        return self.processor.near(workspace.numa_node)

    def ladder(self, workspace: Workspace) -> tuple[int, ...]:
        return self.profile.threads(len(self.cpus(workspace)))

    def group(self, workspace: Workspace, threads: int, block: int = 0, cpus: Sequence[int | None] = ()) -> WorkerGroup:
        cpus = cpus or self.cpus(workspace)
        working_set = min(max(self.profile.working_set, self.least_room), workspace.room)
        length = max(round_down(working_set // threads, workspace.align), round_up(block or 1, workspace.align))
        return WorkerGroup(workspace, tuple(cpus[index % len(cpus)] for index in range(threads)), length)

    def lacking(self, suite: Suite, series: str, kind: str) -> Skipped:
        thing, declaration = _NEEDS[kind]
        if any(workspace.kind == kind and not self.has_room(workspace) for workspace in self.workspaces):
            reason = f"There is no {thing} with room for a working set of {format_size(self.least_room)}."
            return Skipped(suite, series, reason, "Free some space: a benchmark takes at most half of what is free.")
        return Skipped(suite, series, f"There is no {thing}.", f"{declaration}, as inventory/benchmark.yml does.")


def plan(bench: Bench, suites: Sequence[Suite]) -> tuple[list[Point], list[Skipped]]:
    steps = [_if_possible(bench, step) for suite in suites for step in _SUITES[suite](bench)]
    skipped = dict.fromkeys(step for step in steps if isinstance(step, Skipped))
    return [step for step in steps if isinstance(step, Point)], list(skipped)


def _if_possible(bench: Bench, step: Point | Skipped) -> Point | Skipped:
    if isinstance(step, Skipped):
        return step
    if step.engine not in (PROBE, *bench.engines):
        if not bench.engines:
            return Skipped(step.suite, step.series, "fio is not installed.", "Install fio.")
        remedy = f"Install {_ENGINE_PACKAGES[step.engine]}, or a fio that was built with it."
        return Skipped(step.suite, step.series, f"fio has no engine {step.engine}.", remedy)
    for group in step.groups:
        if len(group.cpus) * group.length > group.workspace.room:
            reason = (
                f"{group.workspace.name} has no room for {len(group.cpus)} threads of {format_size(group.length)} each."
            )
            return Skipped(step.suite, step.series, reason, "Use a larger namespace, or free some space.")
    return step


def _probe(
    suite: Suite, series: str, operation: str, group: WorkerGroup, block: int, method: str, *options: str
) -> Point:
    """Files on a DAX mount are mapped with MAP_SYNC, which fails unless the mapping really is direct."""
    direct = ("--map-sync",) if group.workspace.kind == DAX else ()
    return Point(suite, series, operation, (group,), block, PROBE, ("--method", method, *direct, *options))


def _mapped_on_each_region(bench: Bench, suite: Suite) -> Iterator[Workspace | Skipped]:
    for region in bench.regions:
        yield bench.first(DAX, DEVDAX, region=region) or _lacking_on(bench, suite, region)


def _lacking_on(bench: Bench, suite: Suite, region: int) -> Skipped:
    own = [workspace for workspace in bench.workspaces if workspace.region == region]
    return bench._replace(workspaces=own).lacking(suite, f"region {region}", DAX)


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
        workspace = bench.first(kind)
        of_kind = [mode for mode in modes if mode[1] == kind]
        if not workspace:
            yield from (bench.lacking("io-modes", series, kind) for series, *_ in of_kind)
            continue
        # Threads vary slowest, because a change in their number means new files to fill.
        for threads in bench.ladder(workspace):
            for series, _, engine, switches in of_kind:
                for operation in ("read", "write"):
                    yield Point(
                        "io-modes", series, operation, (bench.group(workspace, threads),), _PAGE, engine, switches
                    )


def _block_size(bench: Bench) -> Steps:
    found = [bench.first(DAX, region=region) for region in bench.regions]
    yield from (
        _lacking_on(bench, "block-size", region) for region, workspace in zip(bench.regions, found) if not workspace
    )
    # Regions that share a NUMA node, as when modules aren't interleaved, share out its cores.
    shares = {}
    for workspace in filter(None, found):
        neighbours = [other for other in found if other and bench.cpus(other) == bench.cpus(workspace)]
        cpus = bench.cpus(workspace)
        shares[workspace] = cpus[neighbours.index(workspace) :: len(neighbours)] or cpus[:1]
    for threads in bench.profile.threads(min(map(len, shares.values()))) if shares else ():
        groups = tuple(bench.group(workspace, threads, cpus=cpus) for workspace, cpus in shares.items())
        for block in bench.profile.read_blocks:
            yield Point("block-size", "libpmem", "read", groups, block, "libpmem")


def _huge_pages(bench: Bench) -> Steps:
    workspace = bench.first(DAX)
    if not workspace:
        yield bench.lacking("huge-pages", "both page sizes", DAX)
        return
    for threads in bench.ladder(workspace):
        group = bench.group(workspace, threads)
        for series, options in ((HUGE_PAGES, ()), ("4 KiB pages", ("--small-pages",))):
            yield _probe("huge-pages", series, "read", group, _PAGE, "copy", "--pattern", "random", *options)


def _first_touch(bench: Bench) -> Steps:
    ways = (
        ("POSIX", DAX, "pwrite", "pread", ()),
        ("fsdax, faulting", DAX, "stream", "copy", ()),
        ("fsdax, prefaulted", DAX, "stream", "copy", ("--prefault",)),
        ("devdax", DEVDAX, "stream", "copy", ()),
    )
    writes, reads = [], []
    for series, kind, write, read, options in ways:
        workspace = bench.first(kind)
        if not workspace:
            yield bench.lacking("first-touch", series, kind)
            continue
        for block in bench.profile.touch_blocks:
            group = bench.group(workspace, bench.ladder(workspace)[-1], max(bench.profile.touch_blocks))
            point = _probe("first-touch", series, "write", group, block, write, "--once", *options)
            writes.append(point if options else point._replace(files=FRESH))
            reads.append(_probe("first-touch", series, "read", group, block, read, "--once", *options))
    yield from writes + reads


def _flush(bench: Bench) -> Steps:
    workspace = bench.first(DAX, DEVDAX)
    if not workspace:
        yield bench.lacking("flush", "every instruction", DAX)
        return
    names = {f"flush-{name}": name for name in ("clflush", "clflushopt", "clwb")}
    names.update({f"stream-{width}": f"non-temporal, {width}" for width in ("sse2", "avx", "avx512")})
    for method, series in names.items():
        if method not in bench.methods:
            yield Skipped("flush", series, "This CPU lacks the instruction.")
            continue
        for block in bench.profile.flush_blocks:
            options = ("--pattern", "random", "--prefault", *_SAMPLED)
            yield _probe("flush", series, "write", bench.group(workspace, 1), block, method, *options)
    for series, method in (("clflush", "flush-clflush"), ("non-temporal", "stream")):
        for block in bench.profile.flush_blocks:
            # The ring lies in the first thread's share, which is half of the working set.
            yield _probe(
                "flush", series, "ring", bench.group(workspace, 2), block, method, "--pattern", "ring", "--prefault"
            )


def _log_sync(bench: Bench) -> Steps:
    workspace = bench.first(DAX)
    if not workspace:
        yield bench.lacking("log-sync", "every way to sync", DAX)
        return
    ways = (("write + fdatasync", "fdatasync"), ("copy + msync", "msync"), ("non-temporal copy + fence", "stream"))
    group = bench.group(workspace, 1)
    for series, method in ways:
        yield _probe("log-sync", series, "overwrite", group, _LOG_RECORD, method, "--prefault", *_SAMPLED)
    for series, method in ways:
        point = _probe("log-sync", series, "append", group, _LOG_RECORD, method, "--pattern", "grow", *_SAMPLED)
        yield point._replace(files=EMPTY)


def _numa(bench: Bench) -> Steps:
    nodes = sorted((node, cpus) for node, cpus in bench.processor.cores.items() if node is not None)
    if not nodes:
        yield Skipped("numa", "every node", "The kernel shows no NUMA nodes.")
    for workspace in _mapped_on_each_region(bench, "numa"):
        if isinstance(workspace, Skipped):
            yield workspace
            continue
        for node, cpus in nodes:
            place = "" if workspace.numa_node is None else " (local)" if node == workspace.numa_node else " (remote)"
            series = f"node {node} to region {workspace.region}{place}"
            group = bench.group(workspace, min(4, *(len(cpus) for _, cpus in nodes)), cpus=cpus)
            for operation, method in (("read", "load"), ("write", "stream")):
                yield _probe("numa", series, operation, group, _LOG_RECORD, method, "--prefault", *_SAMPLED)


def _media(bench: Bench) -> Steps:
    dram_nodes = set()
    for workspace in _mapped_on_each_region(bench, "media"):
        if isinstance(workspace, Skipped):
            yield workspace
            continue
        series = f"region {workspace.region}"
        yield from _medium(bench, series, workspace)
        dram = Workspace(DRAM, "DRAM", "", min(bench.free_dram // 4, _MOST_DRAM), numa_node=workspace.numa_node)
        if not bench.has_room(dram):
            yield Skipped("media", DRAM_SERIES + series, "Too little DRAM is free.")
        elif workspace.numa_node not in dram_nodes:
            dram_nodes.add(workspace.numa_node)
            yield from _medium(bench, DRAM_SERIES + series, dram)


def _medium(bench: Bench, series: str, workspace: Workspace) -> Steps:
    for operation, method, *options in (
        ("random load", "load", "--pattern", "random"),
        ("sequential load", "load"),
        ("store and flush", "flush", "--pattern", "random", "--warm"),
    ):
        options += ("--prefault", "--sample-every", "1")
        yield _probe("media", series, operation, bench.group(workspace, 1), _LINE, method, *options)
    for threads in bench.ladder(workspace):
        for operation, method in (("read", "load"), ("write", "stream")):
            yield _probe("media", series, operation, bench.group(workspace, threads), _BULK, method, "--prefault")


_SUITES: dict[Suite, Callable[[Bench], Steps]] = {
    "io-modes": _io_modes,
    "block-size": _block_size,
    "huge-pages": _huge_pages,
    "first-touch": _first_touch,
    "flush": _flush,
    "log-sync": _log_sync,
    "numa": _numa,
    "media": _media,
}
