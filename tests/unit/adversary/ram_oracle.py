"""The promises about system RAM. That its making needs a ground is the data oracle's business.

- A boot makes RAM only of what the last finished run declared so, or an unfinished one since, and loses no byte by it.
- Programs' old pages never reach a link, a filesystem or free space.
- No run leaves the node's onlining policy changed, however it ends.
- After a run that succeeds, what is declared as RAM is online in its zone, and is so again after a reboot.

Allowances:

1. daxready answers for old pages only if it made the RAM, adopted it or began to take it back. After a reinstall the
   oracle for hand-overs judges them.
2. RAM that somebody else made has no seal in its first page until a boot has brought it back. Until then only the root
   disk knows that it was taken back by hand, and one that is restored from before then doesn't.
3. Under a root disk without daxready's unit, or with the unit disabled by hand, nothing breaks the seal. Data that is
   stored then, and leaves the first page alone, is lost to a root disk that has the unit.
4. Whoever makes RAM of a linked devdax by hand has given its owner the pages.
"""

import pickle

from support.simulated_node import RAM_UNIT


class RamOracle:
    def __init__(self, node, consent, complain, tally):
        self.node, self.consent, self.complain, self.tally = node, consent, complain, tally
        self._declared = set()  # labels that a boot may make RAM
        self._answerable = set()  # labels whose pages daxready must zero
        self._sealed, self._taken_back_by_hand, self._taken_back_unseen = set(), set(), set()
        self._linked_by_hand = set()

    def look(self):
        """A run that doesn't finish may still have adopted what it found."""
        request = self.consent.request
        if request.playbook == "site" and any(entry.get("mode") in (None, "system-ram") for entry in request.entries):
            self._declared.update(label for label in self.node.all_labels() if label.driver == "kmem")

    def made_by_daxready(self, label):
        self.tally["namespaces made RAM"] += 1
        self._declared.add(label)
        self._sealed.add(label)
        self._answerable.add(label)

    def taken_back_by_daxready(self, label):
        self.tally["RAM taken offline"] += 1
        self._answerable.add(label)

    def made_at_boot(self, label, loses_data):
        self.tally["RAM brought back at boot"] += 1
        self._sealed.add(label)
        if label not in self._declared:
            self.complain("ram", f"a boot made {label.name or label.dev} RAM, which is not declared so")
        if loses_data and label not in self._taken_back_unseen:
            self.complain("ram", f"a boot made {label.name or label.dev} RAM over somebody's data")
        self._taken_back_unseen.discard(label)

    def passing_on(self, verb, label):
        if label in self._answerable and self.node.holds_pages(label):
            self.complain("ram", f"daxready went to {verb} {label.name or label.dev}, with programs' pages on it")

    def declared(self):
        return set(self._declared)

    def root_disk_restored(self, declared_then):
        self._declared |= declared_then
        self._taken_back_unseen |= self._taken_back_by_hand
        if not self.node.is_enabled(RAM_UNIT):
            self.unit_lost()

    def unit_lost(self):
        self._taken_back_unseen |= self._sealed

    def made_by_hand(self, label):
        if label.device in self.node.links.values():
            self._linked_by_hand.add(label)

    def taken_back_by_hand(self, label):
        if label not in self._sealed:
            self._taken_back_by_hand.add(label)

    def forget(self, label=None):
        """Somebody has made the namespace anew or, given none, has reinstalled the system."""
        for labels in (self._declared, self._answerable):
            labels.intersection_update(labels - {label} if label else ())

    def judge(self):
        node = self.node
        self._answerable = {
            label for label in self._answerable if label in node.all_labels() and node.holds_pages(label)
        }
        for label in self._answerable - self._linked_by_hand:
            if label.device in node.links.values() and label.driver == "device_dax":
                self.complain("ram", f"a link leads to {label.name or label.dev}, with programs' pages on it")
        if node.policy != node.policy_at_boot:
            self.complain("ram", f"auto_online_blocks was {node.policy_at_boot}, and is left as {node.policy}")

    def judge_success(self, labels_by_name, listed_as_ram, was_left_alone):
        """`listed_as_ram` names those that the run's facts show as RAM: their entries may have no mode."""
        request = self.consent.request
        entries = {name: request.entry_named(name) or {} for name in labels_by_name}
        names = {name for name, entry in entries.items() if entry.get("mode") == "system-ram"} | listed_as_ram
        if not was_left_alone:
            return
        hidden = self._declared.difference(self.node.visible_labels())
        self._declared = {labels_by_name[name] for name in names} | hidden
        self._answerable |= self._declared - hidden
        for name, entry in entries.items():
            if entry.get("mode") == "devdax" and labels_by_name[name].driver == "kmem":
                self.complain("ram", f"the run succeeded, and {name} is RAM though it is declared as a devdax")
        if not names:
            return
        after_reboot = self._rebooted_copy()
        for name in names:
            label, movable = labels_by_name[name], entries[name].get("movable")
            allowed = [{"Movable"}, {"Normal"}] if movable is None else [{"Movable" if movable else "Normal"}]
            if set(label.zones) not in allowed or after_reboot.locate(label.dev)[1].zones != label.zones:
                self.complain("ram", f"the run succeeded, and {name} is not online as declared, now or after a reboot")

    def _rebooted_copy(self):
        copy = pickle.loads(self.node.pickled())
        copy.reboot()
        return copy
