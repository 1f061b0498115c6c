"""The controller's time and memory for a converged site.yml on 10 and 100 hosts.

The controller's work is real. The nodes are simulated: each answers at once with what one lab guest answered.
"""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from .provisioning_speed import ROOT, output_of

RECORDER = """
- import_playbook: daxready.pmem.site
- hosts: pmem
  gather_facts: false
  tasks:
    - copy: {content: "{{ item.value | to_json }}", dest: "{{ playbook_dir }}/{{ item.key }}.json"}
      loop: "{{ {'pmem_plan': __pmem_planned, 'pmem_validate': __pmem_validated} | dict2items }}"
      delegate_to: localhost
"""


def record_answers(directory: Path) -> None:
    node = "recorded"
    try:
        output_of("lab/lab", "start", node)
        (directory / "lab.json").write_text(output_of("lab/lab", "inventory", node))
        (directory / "record.yml").write_text(RECORDER)
        arguments = ["-i", f"{directory}/lab.json", f"{directory}/record.yml", "-e", f"pmem_report_dir={directory}"]
        for _ in ("blank", "converged"):
            output_of(".venv/bin/ansible-playbook", *arguments)
    finally:
        output_of("lab/lab", "stop", node)


def memory_with_workers(parent: int) -> int:
    """Proportional set size in KiB, so that the pages that forked workers share count once."""
    total = 0
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError):
            if pid == str(parent) or Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1] == str(parent):
                total += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return total


def measure(directory: Path, hosts: int) -> tuple[float, int]:
    variables = {"ansible_connection": "replay", "ansible_become": False, "ansible_python_interpreter": "python3"}
    group = {"hosts": {f"node{number}.invalid": None for number in range(hosts)}, "vars": variables}
    (directory / "fleet.json").write_text(json.dumps({"pmem": group}))
    command = [".venv/bin/ansible-playbook", "-i", f"{directory}/fleet.json", "playbooks/site.yml"]
    plugins = {"ANSIBLE_CONNECTION_PLUGINS": "benchmarks/connection_plugins", "REPLAY_DIRECTORY": str(directory)}
    started, peak = time.monotonic(), 0
    with (directory / "log").open("w") as log:
        playbook = subprocess.Popen(
            [*command, "-e", f"pmem_report_dir={directory}/reports"],
            cwd=ROOT,
            env={**os.environ, **plugins},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        while playbook.poll() is None:
            peak = max(peak, memory_with_workers(playbook.pid))
            time.sleep(0.2)
    if playbook.returncode:
        raise SystemExit((directory / "log").read_text()[-4000:])
    return time.monotonic() - started, peak


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        record_answers(Path(name))
        print("| hosts | seconds | peak memory, MiB |\n|---|---|---|")
        for hosts in (10, 100):
            seconds, peak = measure(Path(name), hosts)
            print(f"| {hosts} | {seconds:.1f} | {peak // 1024} |")


if __name__ == "__main__":
    main()
