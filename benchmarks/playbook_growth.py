"""Times each playbook and program on one lab guest, with a usual number of namespaces and with ten times as many."""

from __future__ import annotations

import time
from functools import partial
from typing import Callable

from .guest import Guest, running

_ON_EACH_REGION = (1, 10)


def measure(guest: Guest, count: int) -> dict[str, float]:
    layout = {"name": "data", "count": count, "size": "256MiB", "filesystem": "ext4"}

    def playbook(name: str, **more: object) -> Callable[[], object]:
        return partial(guest.play, f"playbooks/{name}.yml", pmem_namespaces=layout, **more)

    works: dict[str, Callable[[], object]] = {
        "`provision.yml`, first run": playbook("provision"),
        "`provision.yml`": playbook("provision"),
        "`site.yml`": playbook("site"),
        "`drift.yml`": playbook("drift"),
        "`export.yml`": playbook("export", pmem_export_dir=str(guest.directory / "exported")),
        "`repair.yml`": playbook("repair"),
        **{
            f"`{line}`": partial(guest.run, line)
            for line in ("pmem-status", "pmem-validate --passive", "pmem-validate")
        },
        "`teardown.yml`": playbook("teardown", pmem_allow_destroy="all"),
    }
    guest.blank(labelled=True)
    seconds = {}
    for name, work in works.items():
        started = time.monotonic()
        work()
        seconds[name] = time.monotonic() - started
    return seconds


def main() -> None:
    with running("growth") as guest:
        few, many = (measure(guest, count) for count in _ON_EACH_REGION)
    print("| run | 2 namespaces, s | 20 namespaces, s | times as long |\n|---|---|---|---|")
    for name in few:
        print(f"| {name} | {few[name]:.1f} | {many[name]:.1f} | {many[name] / few[name]:.1f} |")


if __name__ == "__main__":
    main()
