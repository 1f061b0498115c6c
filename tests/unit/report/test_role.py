"""The role under the real ansible-playbook, on hosts whose facts are set as the other roles would set them."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from benchmark_results import generated

from benchmarks.generated_nodes import facts

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]
PLAYBOOK = os.environ.get("DAXREADY_ANSIBLE_PLAYBOOK") or Path(sys.executable).with_name("ansible-playbook")
JINJA = "{{ 6 * 7000 }}"
PLAY = """
- hosts: pmem
  become: true
  gather_facts: false
  ignore_unreachable: true
  tasks:
    - ansible.builtin.set_fact:
        pmem_certificate: "{{ (given | from_json).pmem_certificate }}"
        pmem_failure: "{{ (given | from_json).pmem_failure }}"
        pmem_benchmark: "{{ (given | from_json).pmem_benchmark | default(none) }}"
        __pmem_plan: "{{ (given | from_json).plan | default(none) }}"
    - ansible.builtin.import_role:
        name: daxready.pmem.report
      vars:
        pmem_waive: "{{ (given | from_json).waive | default([]) }}"
"""


def play(directory, hosts, *arguments):
    """No host has a working connection or become method, so a task that used either would fail."""
    entries = "".join(
        f"    {json.dumps(host)}:\n      given: !unsafe {json.dumps(json.dumps(own))}\n" for host, own in hosts.items()
    )
    variables = "{ansible_ssh_executable: /bin/false, ansible_become_exe: /bin/false}"
    (directory / "inventory.yml").write_text(f"pmem:\n  vars: {variables}\n  hosts:\n{entries}")
    (directory / "elsewhere").mkdir()
    (directory / "elsewhere/play.yml").write_text(PLAY)
    settings = {"CONFIG": str(ROOT / "ansible.cfg"), "SHOW_CUSTOM_STATS": "1", "NOCOLOR": "1", "FORCE_COLOR": "0"}
    return subprocess.run(
        [PLAYBOOK, "-i", "inventory.yml", "elsewhere/play.yml", *arguments],
        cwd=directory,
        env={**os.environ, **{f"ANSIBLE_{name}": value for name, value in settings.items()}},
        input="",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def failed_hosts(run):
    return {line.split(" : ")[0].strip() for line in run.stdout.splitlines() if "failed=1" in line}


def test_a_mixed_fleet_is_reported_and_then_fails(tmp_path):
    reports = tmp_path / "reports"
    reports.mkdir()
    for host in ("off", "other"):
        (reports / f"{host}.json").write_text('{"verdict": "certified"}')
    too_slow = generated(chosen=["media"]) | {"settings": {"floors": {"read_gb_s": 1000}}}
    hosts = {
        "off": facts("off", "unreachable"),
        "good": facts("good"),
        "bad": facts("bad", "not-dax"),
        "waiting": facts("waiting", "reboot-required"),
        "silent": {"pmem_certificate": None, "pmem_failure": None},
        "odd": {"pmem_certificate": None, "pmem_failure": {"state": "refused", "message": f"name {JINJA} \x1b[2J"}},
        "slow": facts("slow") | {"pmem_benchmark": too_slow},
        "excused": facts("excused") | {"pmem_benchmark": too_slow, "waive": ["performance"]},
        "other": facts("other"),
    }
    run = play(tmp_path, hosts, "--limit", "!other")

    assert run.returncode == 2, run.stdout
    assert failed_hosts(run) == {"off", "bad", "silent", "odd", "slow"}
    verdicts = {path.stem: json.loads(path.read_text())["verdict"] for path in reports.glob("*.json")}
    assert verdicts.pop("other") == "certified"
    assert verdicts == {
        "off": "unreachable",
        "good": "certified",
        "bad": "failed",
        "waiting": "reboot-required",
        "silent": "error",
        "odd": "refused",
        "slow": "failed",
        "excused": "certified",
    }
    assert dict(re.findall(r"(\w+)'?: ([\w-]+)", run.stdout.split("pmem_verdicts:")[1])) == verdicts
    assert json.loads((reports / "good.json").read_text()) == hosts["good"]["pmem_certificate"]
    assert {suite.get("name") for suite in ElementTree.parse(reports / "junit.xml").getroot()} == set(verdicts)
    page = (reports / "index.html").read_text()
    assert "1 other node of the inventory took no part" in page
    assert str(reports / "index.html") in run.stdout
    assert "Mounted without dax" in run.stdout
    assert "changed=1" not in run.stdout
    for text in (run.stdout, page):
        assert JINJA in text
        assert "name 42000" not in text
        assert "\x1b" not in text


@pytest.mark.parametrize("arguments", [["--check"], ["-e", "__pmem_report_files=false"]])
def test_a_run_that_certifies_nothing_writes_nothing(tmp_path, arguments):
    hosts = {"fine": {"pmem_certificate": None, "pmem_failure": None}, "refused": facts("refused", "refused")}
    run = play(tmp_path, hosts, *arguments)
    assert failed_hosts(run) == {"refused"}, run.stdout
    assert "1 refused, 1 ok" in run.stdout
    assert not (tmp_path / "reports").exists()


def test_a_report_that_cannot_be_written_fails_the_play(tmp_path):
    (tmp_path / "taken").write_text("mine")
    run = play(tmp_path, {"good": facts("good")}, "-e", "pmem_report_dir=taken")
    assert failed_hosts(run) == {"good"}, run.stdout
    assert "Cannot write the report" in run.stdout
    assert (tmp_path / "taken").read_text() == "mine"


def test_a_host_name_is_never_evaluated(tmp_path):
    run = play(tmp_path, {JINJA: facts("n", "not-dax"), "../up": facts("n", "not-dax")})
    assert failed_hosts(run) == {JINJA, "../up"}, run.stdout
    assert "42000" not in run.stdout
    suites = ElementTree.parse(tmp_path / "reports/junit.xml").getroot()
    assert {suite.get("name") for suite in suites} == {JINJA, "../up"}
    assert len(list(tmp_path.glob("reports/*.json"))) == 2


@pytest.mark.parametrize("arguments", [[], ["--check"]])
def test_a_drift_run_fails_what_drifted_and_replaces_no_certificate(tmp_path, arguments):
    reports = tmp_path / "reports"
    reports.mkdir()
    (reports / "same.json").write_text('{"verdict": "failed"}')
    nothing = {"pmem_certificate": None, "pmem_failure": None}
    hosts = {
        "same": nothing | {"plan": {"steps": []}},
        "moved": nothing | {"plan": {"steps": [f"mount {JINJA}"]}},
        "off": facts("off", "unreachable"),
    }
    run = play(tmp_path, hosts, "-e", "__pmem_report_drift=true", *arguments)

    assert failed_hosts(run) == {"moved", "off"}, run.stdout
    assert "1 unreachable, 1 drifted, 1 ok" in run.stdout
    assert f"- mount {JINJA}" in run.stdout
    assert (reports / "same.json").read_text() == '{"verdict": "failed"}'
    written = {path.stem: json.loads(path.read_text())["verdict"] for path in reports.glob("drift/*.json")}
    assert written == ({} if arguments else {"same": "ok", "moved": "drifted", "off": "unreachable"})
