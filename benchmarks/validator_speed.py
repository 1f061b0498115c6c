"""Times pmem-validate beside that of release 1.0.0 on one lab guest, in interleaved repeats."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from . import first_release
from .provisioning_speed import ROOT, output_of, spread

RUNS = {"full": "", "passive": "--passive"}
BASELINE = "/usr/local/sbin/pmem-validate-1.0.0"


def provision(node: str, directory: Path) -> None:
    """The default layout. site.yml also installs this checkout's validator."""
    output_of("lab/lab", "blank", "--labelled", node)
    inventory = directory / "inventory.json"
    inventory.write_text(output_of("lab/lab", "inventory", node))
    variables = json.dumps({"pmem_report_dir": str(directory / "reports")})
    output_of(".venv/bin/ansible-playbook", "-i", str(inventory), "playbooks/site.yml", "-e", variables)


def install_baseline(node: str, directory: Path) -> None:
    release = first_release.unpack(directory)
    output_of(sys.executable, str(release / "validation/build.py"), "pmem-validate")
    command = ["lab/lab", "shell", node, f"install -m 755 /dev/stdin {BASELINE}"]
    subprocess.run(command, cwd=ROOT, input=(release / "build/pmem-validate").read_bytes(), check=True)


def seconds_of(node: str, command: str) -> float:
    """Timed in the guest, so without SSH. A run that doesn't certify ends the benchmark."""
    return float(output_of("lab/lab", "shell", node, f"TIMEFORMAT=%R; {{ time {command} >/dev/null; }} 2>&1"))


def measure(node: str, arguments: str, repeats: int) -> list[tuple[float, float]]:
    """Pairs of 1.0.0's seconds and this checkout's. A first pair warms the caches, and doesn't count."""
    programs = (BASELINE, "/usr/sbin/pmem-validate")
    runs = [[seconds_of(node, f"{program} {arguments}") for program in programs] for _ in range(repeats + 1)]
    return [(before, now) for before, now in runs[1:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--node", default="speed", help="a lab node to wipe and use; started if it isn't running")
    options = parser.parse_args()
    node, was_running = options.node, f"{options.node} running" in output_of("lab/lab", "list")
    with tempfile.TemporaryDirectory() as directory:
        try:
            if not was_running:
                output_of("lab/lab", "start", node)
            provision(node, Path(directory))
            install_baseline(node, Path(directory))
            measured = {name: measure(node, arguments, options.repeats) for name, arguments in RUNS.items()}
        finally:
            if not was_running:
                output_of("lab/lab", "stop", node)
    print("| run | 1.0.0, s | now, s | share of 1.0.0's time, % |\n|---|---|---|---|")
    for name, pairs in measured.items():
        columns = ([before for before, _ in pairs], [now for _, now in pairs], [100 * b / a for a, b in pairs])
        print(f"| {name} | {' | '.join(map(spread, columns))} |")


if __name__ == "__main__":
    main()
