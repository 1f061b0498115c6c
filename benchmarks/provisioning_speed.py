"""Times provisioning against stock-playbook.yml on one lab guest: blank, then converged, in interleaved repeats."""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLAYBOOKS = {"daxready": "playbooks/provision.yml", "stock": "benchmarks/stock-playbook.yml"}
LAYOUT = [
    {"name": "journal", "mode": "sector", "size": "1GiB"},
    {"name": "heap", "mode": "devdax", "size": "1GiB"},
    {"name": "data", "mode": "fsdax", "size": "2GiB"},
]
RESULT = "findmnt -rno TARGET,OPTIONS -t xfs | sort; ls /dev/daxready"


def output_of(*command: str) -> str:
    ran = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if ran.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{ran.stdout}{ran.stderr}")
    return ran.stdout


def time_playbook(inventory: Path, playbook: str, converged: bool, consent: str = "") -> float:
    started = time.monotonic()
    variables = json.dumps({"pmem_namespaces": LAYOUT, "pmem_allow_destroy": consent})
    printed = output_of(".venv/bin/ansible-playbook", "-i", str(inventory), playbook, "-e", variables)
    if converged != ("changed=0" in printed):
        raise SystemExit(f"{playbook} should have changed {'nothing' if converged else 'something'}:\n{printed}")
    return time.monotonic() - started


def measure(node: str, inventory: Path, repeats: int) -> dict[tuple[str, str], list[float]]:
    seconds: dict[tuple[str, str], list[float]] = {}
    results = set()
    for _ in range(repeats):
        for name, playbook in PLAYBOOKS.items():
            output_of("lab/lab", "blank", node)
            for state in ("blank", "converged"):
                seconds.setdefault((state, name), []).append(time_playbook(inventory, playbook, state == "converged"))
            results.add(output_of("lab/lab", "shell", node, RESULT))
        # With consent nothing is read to its end, and the steps are the same.
        output_of("lab/lab", "blank", node)
        unread = time_playbook(inventory, PLAYBOOKS["daxready"], converged=False, consent="all")
        seconds.setdefault(("unread", "daxready"), []).append(unread)
    if len(results) != 1:
        raise SystemExit("The playbooks did not give the same result:\n" + "\n".join(results))
    return seconds


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.1f} ({min(values):.1f} to {max(values):.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats, node = parser.parse_args().repeats, "speed"
    with tempfile.TemporaryDirectory() as directory:
        try:
            output_of("lab/lab", "start", node)
            inventory = Path(directory, "inventory.json")
            inventory.write_text(output_of("lab/lab", "inventory", node))
            seconds = measure(node, inventory, repeats)
        finally:
            output_of("lab/lab", "stop", node)
    print("| node | daxready, s | stock, s | times faster |\n|---|---|---|---|")
    for state in ("blank", "converged"):
        ours, stock = seconds[state, "daxready"], seconds[state, "stock"]
        print(f"| {state} | {spread(ours)} | {spread(stock)} | {spread([b / a for a, b in zip(ours, stock)])} |")
    pairs = list(zip(seconds["blank", "daxready"], seconds["unread", "daxready"]))
    print(f"Reading every byte adds {spread([read - unread for read, unread in pairs])} s to a blank node,", end=" ")
    print(f"which then takes {spread([read / unread for read, unread in pairs])} times as long.")


if __name__ == "__main__":
    main()
