"""No mount point or link ever shows another namespace's data, and no namespace goes while the layout wants it.

A namespace has the name under which a run listed it, until its contents are made anew or somebody renames it by hand.
It may take another name only while the layout has no use for that one. No other namespace takes it meanwhile.
"""

from adversary.request import asks_for_another
from support import boot
from support.simulated_memory import Unwatched


class NameOracle(Unwatched):
    def __init__(self, node, consent, data, complain):
        self.node, self.consent, self.data, self.complain = node, consent, data, complain
        self._name = {}  # by label
        self._given_up = set()  # labels that a run has begun to destroy with good reason
        self._of_others = set()

    def listed(self, label, name):
        self._require_own(label, name, "the run lists")
        for other in set(self.node.visible_labels()) - self._given_up - {label}:
            if self._name.get(other) == name != self._name.get(label) and self.data.protected_in(other):
                self.complain("names", f"the run lists a second {name}, while the first is there with its data")
        self._name[label] = name
        self._given_up.discard(label)

    def changing(self, verb, label):
        if self.data.is_daxready_acting and verb in ("convert", "remove", "erase"):
            self._require_unwanted(verb, label)
        if verb in ("convert", "remove") or (verb == "rename" and not self.data.is_daxready_acting):
            self._name.pop(label, None)

    def formatting(self, label, superblock):
        if self.data.is_daxready_acting:
            self._require_unwanted("format", label)
        self._name.pop(label, None)

    def _require_unwanted(self, verb, label):
        """Consent permits a loss, and never causes one."""
        if self.consent.request.provisions and label not in self._given_up and self._is_as_wanted(label):
            self.complain("needless", f"daxready went to {verb} {self._name[label]}, which is as the layout wants it")
        if self.consent.request.playbook != "repair":
            self._given_up.add(label)

    def _is_as_wanted(self, label):
        """Only daxready's own, whole filesystems are judged."""
        node, request = self.node, self.consent.request
        entry, info = request.entry_named(self._name.get(label, "")), node.stored_info(label)
        if request.teardown or not entry or not self.data.is_own_and_whole(label):
            return False
        filesystem = node.superblock(label, info).type
        return not asks_for_another(entry, node.bank_of(label).picture.size, label.size, info, filesystem)

    def run_stopped(self):
        """It may have noted a removal for which it had consent, and the next run finishes that."""
        for label in self.node.all_labels():
            if self.consent.items_covering(label) and not self._is_as_wanted(label):
                self._given_up.add(label)

    def _places(self):
        """Each label that a line or a link of daxready's leads to, with the name that it gives."""
        node = self.node
        places = {(node.locate(device)[1], name) for name, device in node.links.items()}
        for line in boot.parse_fstab(node.fstab):
            places.update((node.label_behind(line.source), name) for name in line.values_of("x-daxready.name"))
        return places

    def look(self):
        self._of_others = self._places()

    def judge(self):
        for label, name in self._places() - self._of_others:
            self._require_own(label, name, "a line in fstab or a link shows")

    def _require_own(self, label, name, how):
        own = self._name.get(label)
        is_wanted = own and label not in self._given_up and self.consent.request.entry_named(own)
        if is_wanted and name != own and self.data.protected_in(label):
            self.complain("names", f"{how} the data of {own} as {name}")
