"""The controller's time and memory for a converged site.yml, beside a play that does nothing.

The controller's work is real. The nodes are simulated: each answers at once with what one lab guest answered.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .guest import ROOT, output_of, running

PLAYBOOKS = {"`site.yml`": "playbooks/site.yml", "floor": "benchmarks/floor-playbook.yml"}


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory_mib: float


def record_answers(answers: Path) -> None:
    """What a converged node answers."""
    with running("recorded") as guest:
        guest.blank(labelled=True)
        guest.play(PLAYBOOKS["`site.yml`"])
        for module, arguments in (("daxready.pmem.pmem_plan", "certify=if-converged"), ("ping", "")):
            call = ("--become", "-m", module, "-a", arguments, "--tree", str(answers))
            output_of(".venv/bin/ansible", guest.name, "-i", guest.inventory, *call)
            (answers / guest.name).rename(answers / f"{module.rpartition('.')[2]}.json")


def memory_with_workers(parent: int) -> int:
    """Proportional set size in KiB, so that the pages that forked workers share count once."""
    total = 0
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError):
            if pid == str(parent) or Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1] == str(parent):
                total += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return total


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(directory: Path, playbook: str, hosts: int) -> Cost:
    variables = {"ansible_connection": "replay", "ansible_become": False, "ansible_python_interpreter": "python3"}
    group = {"hosts": {f"node{number}.invalid": None for number in range(hosts)}, "vars": variables}
    (directory / "fleet.json").write_text(json.dumps({"pmem": group}))
    reports = tempfile.mkdtemp(dir=directory)
    command = [ROOT / ".venv/bin/ansible-playbook", "-i", directory / "fleet.json", playbook]
    plugins = {
        "ANSIBLE_CONNECTION_PLUGINS": str(ROOT / "benchmarks/connection_plugins"),
        "REPLAY_DIRECTORY": str(directory / "answers"),
    }
    started, cpu_before, peak = time.monotonic(), cpu_seconds_of_children(), 0
    with (directory / "log").open("w") as log:
        process = subprocess.Popen(
            [*map(str, command), "-e", f"pmem_report_dir={reports}"],
            cwd=ROOT,
            env={**os.environ, **plugins},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        while process.poll() is None:
            peak = max(peak, memory_with_workers(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
    if process.returncode:
        raise SystemExit((directory / "log").read_text()[-4000:])
    return Cost(time.monotonic() - started, cpu_seconds_of_children() - cpu_before, peak / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--repeats", type=int, default=1, help="interleaved")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        record_answers(directory / "answers")
        print("| hosts | play | seconds | CPU seconds | peak memory, MiB |\n|---|---|---|---|---|")
        for hosts in options.hosts:
            rounds = [[measure(directory, each, hosts) for each in PLAYBOOKS.values()] for _ in range(options.repeats)]
            ours, floor = (Cost(*map(statistics.median, zip(*costs))) for costs in zip(*rounds))
            ratios = Cost(*(own / least for own, least in zip(ours, floor)))
            for label, cost in zip((*PLAYBOOKS, "times the floor"), (ours, floor, ratios)):
                print(f"| {hosts:,} | {label} | {' | '.join(f'{value:.1f}' for value in cost)} |", flush=True)


if __name__ == "__main__":
    main()
