"""What the benchmarks share: a lab guest, and timing."""

from __future__ import annotations

import json
import statistics
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, NamedTuple, Sequence

ROOT = Path(__file__).resolve().parent.parent


def output_of(*command: str, stdin: bytes = b"") -> str:
    ran = subprocess.run(command, cwd=ROOT, input=stdin, capture_output=True, check=False)
    if ran.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{ran.stdout.decode()}{ran.stderr.decode()}")
    return ran.stdout.decode()


def spread(values: Sequence[float]) -> str:
    return f"{statistics.median(values):.1f} ({min(values):.1f} to {max(values):.1f})"


class Guest(NamedTuple):
    name: str
    directory: Path  # for the inventory and the reports

    @property
    def inventory(self) -> str:
        return str(self.directory / "inventory.json")

    def blank(self, labelled: bool = False) -> None:
        output_of("lab/lab", "blank", *["--labelled"] * labelled, self.name)

    def run(self, script: str) -> str:
        return output_of("lab/lab", "shell", self.name, script)

    def copy(self, file: Path, path: str) -> None:
        output_of("lab/lab", "shell", self.name, f"install -m 755 /dev/stdin {path}", stdin=file.read_bytes())

    def play(self, playbook: str, **variables: object) -> str:
        given = json.dumps({"pmem_report_dir": str(self.directory / "reports"), **variables})
        return output_of(".venv/bin/ansible-playbook", "-i", self.inventory, playbook, "-e", given)


@contextmanager
def running(name: str, *options: str) -> Iterator[Guest]:
    with tempfile.TemporaryDirectory() as directory:
        try:
            output_of("lab/lab", "start", *options, name)
            guest = Guest(name, Path(directory))
            Path(guest.inventory).write_text(output_of("lab/lab", "inventory", name))
            yield guest
        finally:
            output_of("lab/lab", "stop", name)
