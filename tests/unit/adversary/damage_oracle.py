"""Once daxready has cleared a media error in a filesystem's metadata, nothing mounts it until it has been repaired.

Allowance: what daxready knows of the damage is on the root disk, and ends with that.
"""

from support.simulated_memory import Unwatched


class DamageOracle(Unwatched):
    def __init__(self, node, consent, data, complain, tally):
        self.node, self.consent, self.data, self.complain, self.tally = node, consent, data, complain, tally
        self._had_errors, self._cleared = set(), set()

    def look(self):
        self._had_errors = {label for label in self.node.all_labels() if self._errors_in_data(label)}

    def _errors_in_data(self, label):
        start, usable = self.node.data_area(label, self.node.stored_info(label))
        return any(start <= at < start + usable for at in self.node.bank_of(label).bad)

    def judge(self):
        if self.consent.request.playbook == "repair":
            for label in self._had_errors.intersection(self.node.all_labels()):
                if not self._errors_in_data(label):
                    self._had_errors.discard(label)
                    self.tally["namespaces repaired"] += 1
                    self._cleared.add(self.node.superblock(label, self.node.stored_info(label)))
        self._cleared &= self.node.damaged_filesystems

    def mounting(self, label, superblock):
        if self.data.is_daxready_acting:
            self.judge()
        if superblock in self._cleared & self.node.damaged_filesystems:
            self.complain("damage", f"{label.name or label.dev} has lost metadata, and was mounted")

    def root_disk_lost(self):
        self._cleared.clear()
