"""Nobody inherits another's bytes: when a link first leads to a namespace, it holds none of an earlier owner's.

The link and the device's owner come from one udev rule, so the link stands for both.

Allowances, which say what it means that a namespace is adopted:

1. daxready did not make, convert, erase or format it, or make it RAM. Or somebody has since done so by hand.
2. It holds a byte that daxready may not destroy: a sample showed it in free space, or somebody wrote it meanwhile.
3. daxready began to erase it, lost the record of that, and found it again as it had handed it over before.

One more: in a region without labels the device stays open to root between two steps. What root writes there after a
run has zeroed it, and before the same run gives it a mode, is no earlier owner's.
"""

from support.formats import Data, Superblock
from support.simulated_memory import Unwatched
from support.simulated_ram import Page

_OF_A_FILESYSTEM = ("metadata", "journal")


class HandoverOracle(Unwatched):
    def __init__(self, node, data, complain, tally):
        self.node, self.data, self.complain, self.tally = node, data, complain, tally
        self._earlier = {}  # label -> what was on it when daxready last began to prepare it
        self._only_erased, self._erased_in_this_run = set(), set()

    def _preparing(self, label):
        runs = self.node.bank_of(label).media.within(label.start, label.start + label.size)
        self._earlier[label] = {run.content for run in runs if isinstance(run.content, (Data, Superblock))}
        self._only_erased.discard(label)

    def creating(self, label, info):
        if self.data.is_daxready_acting:
            self._preparing(label)

    def changing(self, verb, label):
        if verb == "convert" and not self.data.is_daxready_acting:
            self._earlier.pop(label, None)
        elif verb == "convert" and label in self._erased_in_this_run:
            self._only_erased.discard(label)
        elif verb == "convert":
            self._preparing(label)
        elif verb == "erase" and label.device in self.node.links.values() and label not in self._earlier:
            return  # it stays its owner's meanwhile
        elif verb == "erase" and self.data.is_daxready_acting and label not in self._erased_in_this_run:
            is_first = label not in self._earlier or label in self._only_erased
            self._preparing(label)
            self._erased_in_this_run.add(label)
            self._only_erased.update([label] * is_first)

    def run_ended(self):
        self._erased_in_this_run.clear()

    def formatting(self, label, superblock):
        self._earlier.pop(label, None)

    def becoming_ram(self, label):
        if self.data.is_daxready_acting or self.node.is_booting:
            self._preparing(label)
        else:
            self._earlier.pop(label, None)

    def record_lost(self):
        for label in self._only_erased:
            self._earlier.pop(label, None)
        self._only_erased.clear()

    def judge_boot(self):
        """An old root disk may have a rule from when the namespace was an application's."""
        for name, device in self.node.links.items():
            if self.data.is_own_and_whole(self.node.locate(device)[1]):
                self.complain("hand-over", f"the link {name} leads to a filesystem that daxready made for another")

    def judge(self):
        for label in [label for label in self.node.visible_labels() if label in self._earlier]:
            if label.device in self.node.links.values() and label.driver == "device_dax":
                self._judge(label)

    def _judge(self, label):
        contents, earlier = {run.content for run in self.node.contents(label)}, self._earlier[label]
        inherited = [each for each in contents if each in earlier or each in _OF_A_FILESYSTEM or isinstance(each, Page)]
        self.tally["raw devices handed over"] += 1
        if inherited and not self.data.protected_in(label):
            self.complain("hand-over", f"a link leads to {label.name or label.dev}, which holds {inherited[0]}")
        del self._earlier[label]
