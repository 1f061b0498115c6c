"""The variables that only the controller reads."""

from __future__ import annotations

from typing import NamedTuple

from ..module_utils.layout import values
from ..module_utils.layout.declaration import declares, setting


@declares("pmem_")
class ControllerSettings(NamedTuple):
    hosts: str = setting(
        values.text,
        "The hosts that a playbook runs on, as an Ansible host pattern such as a group's name. Give it with C(-e).",
        default="pmem",
    )
    report_dir: str = setting(
        values.text,
        """The directory on the controller for the report's files, C(index.html), C(junit.xml) and C(HOST.json). A
        relative path starts from the directory that Ansible was started in.

        A role that fails on a node writes the failure there too, so that an old report doesn't hide it.

        The benchmark's results and fio's job files go to C(benchmarks/HOST) in it.""",
        default="reports",
        roles=["report", "benchmark", "retire"],
    )
    export_dir: str = setting(
        values.text,
        """The directory on the controller in which C(export.yml) writes C(HOST.yml) for each node.

        A relative path starts from the directory that Ansible was started in.""",
        default="exported",
    )
