"""A connection to nowhere: it runs nothing, and answers as a node with a written goal or stored patterns would."""

import json
import os
from pathlib import Path

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.connection import ConnectionBase

DOCUMENTATION = """
name: pretend
short_description: Pretends to reboot
extends_documentation_fragment: [connection_pipelining]
"""


class Connection(ConnectionBase):
    transport = "pretend"
    has_pipelining = True
    _polls = 0

    def exec_command(self, cmd, in_data=None, sudoable=True):
        host, log = self._play_context.remote_addr, Path(os.environ["PRETEND_LOG"])
        events = log.read_text().splitlines()
        if in_data:
            if b'"discard": true' in in_data:
                _append(log, f"discarded {host}")
            return 0, json.dumps(_answer_of_any_module(host)).encode(), b""
        if "/sbin/reboot" in cmd:
            if host == "stuck":
                return 1, b"", b"Operation inhibited"
            _append(log, f"down {host}")
        elif "boot_id" in cmd and f"down {host}" in events:
            self._polls += 1
            if host == "lost" or self._polls == 1:
                raise AnsibleConnectionFailure("no answer")
            _append(log, f"up {host}")
            return 0, b"second boot", b""
        return 0, b"first boot", b""

    def _connect(self):
        return self

    def close(self):
        pass

    reset = close

    def put_file(self, in_path, out_path):
        raise NotImplementedError

    fetch_file = put_file


def _append(log, event):
    with log.open("a") as file:
        file.write(event + "\n")


def _answer_of_any_module(host):
    system = dict.fromkeys(("ansible_distribution", "ansible_distribution_version", "ansible_os_family"), "pretend")
    plan = {"stages": {"regions": 0}, "needs_reboot": host == "forgetful", "dry_run": False}
    plan.update(steps=[], missing_tools=[])
    trial = {"current": True, "state": "rebooted" if host == "finishing" else "stored", "deferred": host == "deferred"}
    return {"ansible_facts": system, "files": [{"path": "/sbin/reboot"}], "plan": plan, "devices": [], **trial}
