import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from benchmarks.generated_nodes import facts

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
ANSIBLE_PLAYBOOK = os.environ.get("DAXREADY_ANSIBLE_PLAYBOOK") or Path(sys.executable).with_name("ansible-playbook")


class Controller:
    """The real ansible-playbook, with scripted nodes in the group `db`."""

    def __init__(self, directory):
        self.directory = directory
        self.log = directory / "calls"
        self.log.touch()
        (directory / "healthy.json").write_text(json.dumps(facts("node")["pmem_certificate"]))
        (directory / "failing.json").write_text(json.dumps(facts("node", "not-dax")["pmem_certificate"]))

    def play(self, hosts, *arguments, **keywords):
        (self.directory / "play.yml").write_text(yaml.safe_dump([{"hosts": "db", "gather_facts": False, **keywords}]))
        return self.run(hosts, "play.yml", *arguments)

    def playbook(self, hosts, name, *arguments):
        return self.run(hosts, ROOT / f"playbooks/{name}.yml", "-e", "pmem_hosts=db", *arguments)

    def run(self, hosts, playbook, *arguments):
        shared = {"ansible_connection": "scripted", "ansible_python_interpreter": "python3", "ansible_become": False}
        group = {"hosts": dict.fromkeys(hosts.split()), "vars": shared}
        (self.directory / "hosts.json").write_text(json.dumps({"db": group}))
        environment = {
            "ANSIBLE_CONFIG": str(ROOT / "ansible.cfg"),
            "ANSIBLE_CONNECTION_PLUGINS": str(HERE / "connection_plugins"),
            "ANSIBLE_NOCOLOR": "1",
            "SCRIPTED_LOG": str(self.log),
        }
        earlier_calls = len(self.log.read_text().splitlines())
        done = subprocess.run(
            [ANSIBLE_PLAYBOOK, "-i", "hosts.json", playbook, *arguments],
            cwd=self.directory,
            env={**os.environ, **environment},
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        print(done.stdout)
        done.said = " ".join(done.stdout.split())
        done.calls = self.log.read_text().splitlines()[earlier_calls:]
        done.failed = {line.split()[0] for line in done.stdout.splitlines() if "failed=1" in line}
        return done

    def earlier_report(self, hosts):
        (self.directory / "reports").mkdir()
        (self.directory / "reports/index.html").write_text("all green")
        for host in hosts.split():
            (self.directory / f"reports/{host}.json").write_text('{"verdict": "earlier"}')

    @property
    def verdicts(self):
        return {path.stem: json.loads(path.read_text())["verdict"] for path in self.directory.glob("reports/*.json")}

    @property
    def page(self):
        return (self.directory / "reports/index.html").read_text()


@pytest.fixture
def controller(tmp_path):
    return Controller(tmp_path)
