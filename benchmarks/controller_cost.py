"""The controller's time and memory for a converged site.yml, beside release 1.0.0 and beside a play that does nothing.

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

from . import first_release
from .provisioning_speed import ROOT, output_of, spread
from .validator_speed import provision

USUAL_FLEET, LARGE_FLEET = 100, 1000


class Play(NamedTuple):
    collection: Path
    playbook: str


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory_mib: float


def record_answers(node: str, directory: Path) -> None:
    """What a converged node answers. Both releases are given the same."""
    was_running = f"{node} running" in output_of("lab/lab", "list")
    answers = directory / "answers"
    try:
        if not was_running:
            output_of("lab/lab", "start", node)
        provision(node, directory)
        for module in ("daxready.pmem.pmem_plan", "daxready.pmem.pmem_validate", "ping"):
            inventory = str(directory / "inventory.json")
            output_of(".venv/bin/ansible", node, "-i", inventory, "--become", "-m", module, "--tree", str(answers))
            answer = json.loads((answers / node).read_text())
            answer.pop("ansible_facts", None)
            (answers / f"{module.rpartition('.')[2]}.json").write_text(json.dumps(answer))
    finally:
        if not was_running:
            output_of("lab/lab", "stop", node)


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


def measure(directory: Path, play: Play, hosts: int) -> Cost:
    variables = {"ansible_connection": "replay", "ansible_become": False, "ansible_python_interpreter": "python3"}
    group = {"hosts": {f"node{number}.invalid": None for number in range(hosts)}, "vars": variables}
    (directory / "fleet.json").write_text(json.dumps({"pmem": group}))
    reports = tempfile.mkdtemp(dir=directory)
    command = [ROOT / ".venv/bin/ansible-playbook", "-i", directory / "fleet.json", play.playbook]
    plugins = {
        "ANSIBLE_CONNECTION_PLUGINS": str(ROOT / "benchmarks/connection_plugins"),
        "REPLAY_DIRECTORY": str(directory / "answers"),
    }
    started, cpu_before, peak = time.monotonic(), cpu_seconds_of_children(), 0
    with (directory / "log").open("w") as log:
        playbook = subprocess.Popen(
            [*map(str, command), "-e", f"pmem_report_dir={reports}"],
            cwd=play.collection,
            env={**os.environ, **plugins},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        while playbook.poll() is None:
            peak = max(peak, memory_with_workers(playbook.pid))
            with suppress(subprocess.TimeoutExpired):
                playbook.wait(0.5)
    if playbook.returncode:
        raise SystemExit((directory / "log").read_text()[-4000:])
    return Cost(time.monotonic() - started, cpu_seconds_of_children() - cpu_before, peak / 1024)


def print_row(name: str, hosts: int, costs: list[Cost]) -> None:
    seconds, cpu_seconds, memory = (statistics.median(column) for column in zip(*costs))
    cells = f"{seconds:.1f} | {1000 * seconds / hosts:.0f} | {cpu_seconds:.1f} | {memory:.0f}"
    print(f"| {name} | {hosts:,} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help=f"interleaved, at {USUAL_FLEET} hosts")
    parser.add_argument("--node", default="recorded", help="a lab node to wipe and use; started if it isn't running")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        record_answers(options.node, directory)
        plays = {
            "1.0.0": Play(first_release.unpack(directory), "playbooks/site.yml"),
            "now": Play(ROOT, "playbooks/site.yml"),
            "floor": Play(ROOT, "benchmarks/floor-playbook.yml"),
        }
        for play in plays.values():
            measure(directory, play, 1)  # builds the validator
        rounds = [
            {label: measure(directory, play, USUAL_FLEET) for label, play in plays.items()}
            for _ in range(options.repeats)
        ]
        print("| play | hosts | seconds | ms a host | CPU seconds | peak memory, MiB |\n|---|---|---|---|---|---|")
        for label in plays:
            print_row(label, USUAL_FLEET, [costs[label] for costs in rounds])
        for label in ("now", "floor"):
            print_row(label, LARGE_FLEET, [measure(directory, plays[label], LARGE_FLEET)])
        ratios = [costs["1.0.0"].seconds / costs["now"].seconds for costs in rounds]
        print(f"\nAt {USUAL_FLEET} hosts, times faster than 1.0.0: {spread(ratios)}")


if __name__ == "__main__":
    main()
