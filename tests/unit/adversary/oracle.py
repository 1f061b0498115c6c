"""Judges runs by the promises in docs/safety.md. It sees the node and the operator's variables, never the plan."""

from contextlib import contextmanager

from adversary.boot_oracle import BootOracle
from adversary.consent import Consent
from adversary.data_oracle import DataOracle
from adversary.mount_oracle import MountOracle
from adversary.ram_oracle import RamOracle
from support import boot


class Oracle:
    def __init__(self, node, tally):
        self.node = node
        self.complaints = []
        self.foreign_rows = node.fstab.splitlines()
        self.consent = Consent(node)
        self.ram = RamOracle(node, self.consent, self.complain, tally)
        self.data = node.watcher = DataOracle(node, self.consent, self.complain, tally, self.ram)
        self.mounts = MountOracle(node, self.consent, self.data.own_filesystems, self.complain)
        self.boot = BootOracle(node, self.complain)

    def complain(self, invariant, sentence):
        """Not raised here, where the code under test could catch it."""
        self.complaints.append(f"{invariant}: {sentence}")

    def begin(self, request, is_resuming):
        self.consent.begin(request)
        self.mounts.begin(is_resuming)
        self._look()

    def _look(self):
        for part in (self.consent, self.data, self.mounts, self.boot, self.ram):
            part.look()
        self.data.is_daxready_acting = True

    @contextmanager
    def others_acting(self):
        """In the middle of a run."""
        self._judge_any_moment()
        before = self.mounts.condition()
        yield
        self.mounts.meddled_with(before)
        self._look()

    def _judge_any_moment(self):
        self.data.is_daxready_acting = False
        self.boot.judge()
        self.ram.judge()
        for row in set(self.foreign_rows).difference(self.node.fstab.splitlines()):
            self.complain("data", f"somebody else's line is gone from fstab: {row}")

    def end(self, result, could_clean_up, was_left_alone):
        self._judge_any_moment()
        self.data.run_ended()
        if could_clean_up:
            self.mounts.judge()
        if result.outcome == "ok":
            labels_by_name = self._learn_from(result.devices)
            listed_as_ram = {device["name"] for device in result.devices if device["mode"] == "system-ram"}
            self.ram.judge_success(labels_by_name, listed_as_ram, was_left_alone)
            if was_left_alone:
                own_lines = self._own_lines(labels_by_name)
                linked = {device["name"] for device in result.devices if device["link"]}
                self.mounts.judge_success(
                    {n: label for n, label in labels_by_name.items() if n not in linked}, own_lines
                )
                self.boot.judge_success(own_lines)

    def _learn_from(self, devices):
        labels = {label.device: label for label in self.node.all_labels()}
        labels_by_name = {}
        for device in devices:
            if device["device"] in labels:
                label = labels_by_name[device["name"]] = labels[device["device"]]
                self.consent.name_given(label, device["name"])
                self.data.handed_over(label, is_applications=bool(device["link"]))
        self.consent.work_ended()
        self.data.work_ended()
        return labels_by_name

    def _own_lines(self, names):
        rows = [row for row in self.node.fstab.splitlines() if row not in self.foreign_rows]
        lines = boot.parse_fstab("\n".join(rows))
        return [line for line in lines if any(name in names for name in line.values_of("x-daxready.name"))]

    def reinstalled(self):
        self.foreign_rows = self.node.fstab.splitlines()
        self.data.record_lost()
        self.ram.forget()
