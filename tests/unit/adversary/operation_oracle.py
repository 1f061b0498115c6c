"""What the operations other than provisioning promise, and that every operation writes only under the node's lock.

- A scratch write lands only on the namespace that was meant. A name means whichever namespace has it now.
- An acceptance test finds a pattern lost only if somebody other than daxready has been at work.
- A node that is recorded as erased holds no byte, and its root disk holds none of the memory's.
- An export changes nothing.
"""

from support.simulated_memory import Unwatched

_NOTES_WITH_CONTENTS = ("/var/lib/daxready/acceptance.json", "/var/lib/daxready/damage.json")


class OperationOracle(Unwatched):
    def __init__(self, node, consent, data, complain, tally):
        self.node, self.consent, self.data, self.complain, self.tally = node, consent, data, complain, tally
        self.holds_lock = lambda: True
        self.meant = {}  # by the word for it
        self.may_have_lost_patterns = False
        self._scratched, self._before = set(), None

    def look(self):
        self._before = self.node.fingerprint() if self.consent.request.playbook == "export" else None

    def changing(self, verb, label):
        if self.data.is_daxready_acting and not self.holds_lock():
            self.complain("lock", f"daxready went to {verb} {label.name or label.dev} without the node's lock")

    def formatting(self, label, superblock):
        self.changing("format", label)

    def scratching(self, label, restores):
        self.changing("write scratch to", label)
        self.tally["scratch writes"] += 1
        names = {word.rpartition("/dev/daxready/")[2] for word in self.meant}
        is_meant = label in self.meant.values() or names & self.consent.names_of(label)
        if label.users or not (label in self._scratched if restores else is_meant):
            self.complain(
                "scratch", f"a scratch write landed on {label.name or label.dev}, which is in use or not meant"
            )
        self._scratched.add(label)

    def judge_end(self, result):
        playbook = self.consent.request.playbook
        if playbook == "export" and self.node.fingerprint() != self._before:
            self.complain("export", "the node changed")
        if playbook == "retire" and result.answer and result.outcome == "ok":
            self._judge_erasure(result.answer)
        if playbook.endswith("acceptance") and result.answer:
            self.tally["acceptance tests ended"] += 1
            if not self.may_have_lost_patterns and any(found.cause == "pattern-lost" for found in result.answer):
                self.complain("acceptance", "a pattern is lost, and nobody but daxready has been at work")

    def _judge_erasure(self, record):
        if all(region["result"] == "erased" for region in record["regions"]):
            self.tally["nodes erased"] += 1
            if any(bank.media for bank in self.node.banks if bank.visible):
                self.complain("retire", "the record says that every byte is zero, and some are not")
        for path in set(_NOTES_WITH_CONTENTS).intersection(self.node.files):
            self.complain("retire", f"{path} is still on the node")
