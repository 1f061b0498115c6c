"""Judges runs by the promises in docs/safety.md. It sees the node and the operator's variables, never the plan."""

from contextlib import contextmanager

from adversary.boot_oracle import BootOracle
from adversary.consent import Consent
from adversary.damage_oracle import DamageOracle
from adversary.data_oracle import DataOracle
from adversary.handover_oracle import HandoverOracle
from adversary.mount_oracle import MountOracle
from adversary.name_oracle import NameOracle
from adversary.operation_oracle import OperationOracle
from adversary.ram_oracle import RamOracle
from support import boot
from support.simulated_memory import Unwatched


class Watchers:
    """Tells each oracle of a change to the memory."""

    def __init__(self, *oracles):
        self._oracles = oracles

    def __getattr__(self, event):
        if not hasattr(Unwatched, event) or event.startswith("_"):
            raise AttributeError(event)
        return lambda *arguments: [getattr(oracle, event)(*arguments) for oracle in self._oracles]


class Oracle:
    def __init__(self, node, tally):
        self.node = node
        self.complaints = []
        self.foreign_rows = node.fstab.splitlines()
        self.consent = Consent(node)
        self.ram = RamOracle(node, self.consent, self.complain, tally)
        self.data = DataOracle(node, self.consent, self.complain, tally, self.ram)
        self.mounts = MountOracle(node, self.consent, self.data.own_filesystems, self.complain)
        self.boot = BootOracle(node, self.complain)
        self.names = NameOracle(node, self.consent, self.data, self.complain)
        self.handover = HandoverOracle(node, self.data, self.complain, tally)
        self.damage = DamageOracle(node, self.consent, self.data, self.complain, tally)
        self.operations = OperationOracle(node, self.consent, self.data, self.complain, tally)
        node.watcher = Watchers(self.operations, self.damage, self.names, self.handover, self.data)

    def complain(self, invariant, sentence):
        """Not raised here, where the code under test could catch it."""
        self.complaints.append(f"{invariant}: {sentence}")

    def begin(self, request, is_resuming):
        self.consent.begin(request)
        self.mounts.begin(is_resuming)
        self._look()

    def _look(self):
        for part in (
            self.consent,
            self.data,
            self.mounts,
            self.boot,
            self.ram,
            self.names,
            self.damage,
            self.operations,
        ):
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

    def judge_between_steps(self):
        self.consent.note_uuids()
        for part in (self.boot, self.names, self.handover, self.damage):
            part.judge()

    def _judge_any_moment(self):
        self.data.is_daxready_acting = False
        self.judge_between_steps()
        self.ram.judge()
        for row in set(self.foreign_rows).difference(self.node.fstab.splitlines()):
            self.complain("data", f"somebody else's line is gone from fstab: {row}")

    def end(self, result, could_clean_up, was_left_alone):
        self._judge_any_moment()
        self.data.run_ended()
        self.handover.run_ended()
        self.consent.run_ended(result)
        self.operations.judge_end(result)
        if result.outcome != "ok" and (result.done or result.outcome != "refused"):
            self.names.run_stopped()
        if could_clean_up:
            self.mounts.judge()
        if result.outcome == "ok" and self.consent.request.provisions:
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
                self.consent.listed(label, device["name"])
                self.names.listed(label, device["name"])
                self.data.handed_over(label, is_applications=bool(device["link"]))
        self.data.work_ended()
        return labels_by_name

    def _own_lines(self, names):
        rows = [row for row in self.node.fstab.splitlines() if row not in self.foreign_rows]
        lines = boot.parse_fstab("\n".join(rows))
        return [line for line in lines if any(name in names for name in line.values_of("x-daxready.name"))]

    def record_lost(self):
        for part in (self.data, self.handover, self.consent):
            part.record_lost()

    def record_rolled_back(self):
        self.record_lost()
        self.data.record_rolled_back()

    def root_disk_restored(self, foreign_rows, declared_as_ram):
        self.foreign_rows = list(foreign_rows)
        self.record_rolled_back()
        self.ram.root_disk_restored(declared_as_ram)
        self.damage.root_disk_lost()

    def reinstalled(self):
        self.foreign_rows = self.node.fstab.splitlines()
        self.record_lost()
        self.ram.forget()
        self.ram.unit_lost()
        self.damage.root_disk_lost()
