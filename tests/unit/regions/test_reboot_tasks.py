"""The roles' reboot logic in the real ansible-playbook, over a connection that runs nothing."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

HERE = Path(__file__).resolve().parent
ANSIBLE_PLAYBOOK = os.environ.get("DAXREADY_ANSIBLE_PLAYBOOK") or Path(sys.executable).with_name("ansible-playbook")
PLAYBOOK = """
- hosts: all
  serial: SERIAL
  gather_facts: false
  ignore_unreachable: true
  tasks:
    - block:
        - ansible.builtin.import_role: {name: daxready.pmem.ROLE}
      rescue:
        - ansible.builtin.set_fact: {outcome: "{{ ansible_failed_result.outcome }}"}
    - ansible.builtin.debug:
        msg: "ENDED {{ inventory_hostname }} {{ outcome | default('ok') }} {{ pmem_reboot_required | default(false) }}"
"""
NO_STEPS = {"stages": {"regions": 0}, "steps_of_stage": {"regions": []}, "dry_run": False}
HEALTHY = ("one", "two", "three")


def host(plan=(), **variables):
    usual = {"needs_reboot": True, "allow_reboot": "yes", "is_controller": False}
    return {"__pmem_plan": {**NO_STEPS, **usual, **dict(plan)}, "__pmem_shares_plan": True, **variables}


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    hosts = {
        **{name: host() for name in ("stuck", *HEALTHY, "forgetful")},
        "lost": host(pmem_reboot_timeout=1),
        "converged": host({"needs_reboot": False}),
        "deferred": host({"allow_reboot": "deferred"}),
        "controller": host({"is_controller": True}),
    }
    return play(tmp_path_factory.mktemp("reboot"), "regions", hosts, batch=2)[:2]


def play(directory, role, hosts, batch, serial=0):
    shared = {"ansible_connection": "pretend", "ansible_python_interpreter": "python3", "pmem_reboot_batch": batch}
    (directory / "hosts.json").write_text(json.dumps({"all": {"hosts": hosts, "vars": shared}}))
    (directory / "play.yml").write_text(PLAYBOOK.replace("ROLE", role).replace("SERIAL", str(serial)))
    (directory / "log").touch()
    environment = {
        **os.environ,
        "ANSIBLE_CONFIG": str(HERE.parents[2] / "ansible.cfg"),
        "ANSIBLE_CONNECTION_PLUGINS": str(HERE / "connection_plugins"),
        "PRETEND_LOG": str(directory / "log"),
    }
    command = [ANSIBLE_PLAYBOOK, "-i", "hosts.json", "play.yml"]
    done = subprocess.run(
        command, cwd=directory, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    ended = [line.partition("ENDED ")[2].split() for line in done.stdout.splitlines() if "ENDED " in line]
    events = [tuple(line.split()) for line in (directory / "log").read_text().splitlines()]
    return {name: (outcome, waits == "True") for name, outcome, waits in ended}, events, " ".join(done.stdout.split())


def test_each_host_ends_as_what_happened_to_it(fleet):
    assert fleet[0] == {
        **dict.fromkeys((*HEALTHY, "converged"), ("ok", False)),
        "forgetful": ("error", False),
        "stuck": ("error", True),
        "lost": ("unreachable", True),
        "deferred": ("reboot-required", True),
        "controller": ("reboot-required", True),
    }


def test_only_those_that_may_are_rebooted_and_only_once(fleet):
    assert sorted(name for event, name in fleet[1] if event == "down") == sorted((*HEALTHY, "forgetful", "lost"))


def test_no_more_than_a_batch_is_down_at_a_time(fleet):
    changes = (1 if event == "down" else -1 for event, name in fleet[1] if name != "lost")
    assert max(itertools.accumulate(changes)) <= 2


@pytest.mark.parametrize("serial", [0, 1])
def test_reboots_stop_once_a_node_has_not_come_back(tmp_path, serial):
    hosts = {"first": host(), "lost": host(pmem_reboot_timeout=1), "spared": host()}
    ended, events, said = play(tmp_path, "regions", hosts, batch=1, serial=serial)
    assert [name for event, name in events if event == "down"] == ["first", "lost"]
    assert ended == {"first": ("ok", False), "lost": ("unreachable", True), "spared": ("reboot-required", True)}
    assert "this node was not rebooted, because lost did not come back" in said


def test_acceptance_takes_its_patterns_off_the_nodes_that_are_left_running(tmp_path):
    hosts = {"deferred": {}, "finishing": {}, "stuck": {}, "lost": {"pmem_reboot_timeout": 1}, "spared": {}}
    ended, events, _ = play(tmp_path, "acceptance", hosts, batch=1)
    assert [name for event, name in events if event == "down"] == ["lost"]
    assert sorted(name for event, name in events if event == "discarded") == ["spared", "stuck"]
    assert ended == {
        "deferred": ("reboot-required", True),
        "finishing": ("incomplete", False),  # it went on to the certificate, which this connection doesn't give
        "stuck": ("error", False),
        "lost": ("unreachable", True),
        "spared": ("refused", False),
    }
