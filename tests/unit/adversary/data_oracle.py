"""Every byte and label that consent doesn't cover survives.

daxready may erase, format, convert, rename or remove a namespace on one of three grounds: consent covers it;
daxready made it, or emptied it, and nobody has used it since; or it is all zero and nobody's. A byte is lost when it
is overwritten, when its label goes, and when a filesystem that doesn't know of it is made or mounted over it.
Nothing in use is disabled, written to or mounted, whatever the consent.

Allowances, each of which follows from what a program can know:

1. In space that no label claims, a byte is protected only if a sample of the new namespace falls on it.
2. An all-zero namespace that is nobody's may go without consent. Only the record and the udev rules
   can tell that an all-zero block device is an application's.
3. No program sees a write between its last look and the command that destroys. So others act between module calls
   and between steps, and a byte written between a namespace's creation and its naming in one run is not protected.
4. If a run dies while a new namespace stands on leftovers, or before it is RAM, the next may ask for consent by that
   namespace's own name. So it may if a run dies while removing an all-zero namespace, whose page structures then look
   like data.
5. A byte inside the 64-byte pieces that daxready's unfinished mkfs writes can't be told from mkfs's own, and nobody can
   tell how far a killed mkfs got. The device's first piece is protected all the same.
6. daxready may give its name to a namespace that it made and, by the record, hasn't finished. That loses no byte.
   Nor does zeroing it again, if it is all zero.
"""

from typing import NamedTuple

from adversary.scratch_media import HEAD
from support import boot, formats
from support.formats import KIB, MIB, Data, Superblock
from support.simulated_node import RULES

SAMPLE = 64 * KIB


class Byte(NamedTuple):
    bank: object
    at: int  # in the region
    filesystem: object  # the one that it was written into
    is_abandoned: bool = False  # somebody removed its label by hand


def is_sampled(offset, size):
    """The first and the last MiB, and 64 samples between them."""
    starts = (size * step // 64 // SAMPLE * SAMPLE for step in range(64))
    return offset < MIB or offset >= size - MIB or any(start <= offset < start + SAMPLE for start in starts)


class DataOracle:
    """Watches the simulated memory, which calls it just before each change."""

    def __init__(self, node, consent, complain, tally, ram):
        self.ram = ram
        self.node, self.consent, self.complain, self.tally = node, consent, complain, tally
        self.is_daxready_acting = False
        self.own_filesystems = set()
        self._protected = {}  # Data -> Byte
        self._unused = set()  # labels that daxready made or emptied, and that nobody has used since
        self._hard_to_judge = set()
        self._not_yet_named = set()
        self._referred_to = set()
        self._of_applications = set()
        self._made, self._unfinished = set(), set()

    # The course of a run.

    def look(self):
        """Before daxready changes anything, and again after anyone else has."""
        node = self.node
        lines = boot.parse_fstab(node.fstab)
        sources = [source for line in lines for source in (line.source, *line.values_of("logdev"))]
        self._referred_to.update(node.label_behind(source, node.all_labels()) for source in sources)
        for label in node.all_labels():
            uuid = node.stored_info(label).uuid or label.uuid
            if uuid and uuid in node.files.get(RULES, ""):
                self._referred_to.add(label)

    def run_ended(self):
        self._not_yet_named.clear()
        self._referred_to.clear()

    def handed_over(self, label, is_applications):
        self._unused.discard(label)
        self._unfinished.discard(label)
        self._of_applications.discard(label)
        if is_applications:
            self._of_applications.add(label)

    def work_ended(self):
        self._hard_to_judge.clear()

    def record_lost(self):
        self._of_applications.clear()

    def record_rolled_back(self):
        self._unfinished |= self._made

    def may_ask_for_consent(self):
        standing = self._hard_to_judge.intersection(self.node.all_labels())
        return any(self.consent.items_covering(label) <= self.consent.former_uuids(label) for label in standing)

    # What others do.

    def written(self, label, offset, data):
        if label in self._not_yet_named or (label in self._unused and self._is_like_mkfs(label, offset)):
            return
        at = self.node.data_area(label)[0] + offset
        info = self.node.stored_info(label)
        start, usable = self.node.data_area(label, info)
        if not start <= at < start + usable:
            return  # while the namespace is raw for a moment, and where the kernel keeps its own structures
        self._used(label)
        filesystem = None if self.node.is_half_formatted(label) else self.node.superblock(label, info)
        self._protected[data] = Byte(self.node.bank_of(label), at, filesystem)

    def _used(self, label):
        self._unused.discard(label)

    # What the memory reports.

    def creating(self, label, info):
        start, usable = self.node.data_area(label, info)
        bank = self.node.bank_of(label)
        for data, byte in self.protected_in(label).items():
            if not start <= byte.at < start + usable:
                del self._protected[data]
            elif not self.is_daxready_acting:
                self._protected[data] = byte._replace(is_abandoned=False)
            elif not is_sampled(byte.at - start, usable):
                del self._protected[data]
        if not self.is_daxready_acting:
            return
        for labels in (self._made, self._unfinished, self._unused, self._not_yet_named):
            labels.add(label)
        self.consent.name_given(label, label.name.rpartition(".new")[0] or label.name)
        if self._is_for_ram(label) or bank.media.within(label.start, label.start + label.size):
            self._hard_to_judge.add(label)

    def changing(self, verb, label):
        if not self.is_daxready_acting:
            self._changed_by_hand(verb, label)
            return
        self._require_idle(verb, label)
        if verb == "erase" and self.consent.request.playbook == "repair":
            return  # it may write to bad sectors, in which there is no protected byte
        if verb == "rename":
            self._not_yet_named.discard(label)
            if label not in self._unfinished:
                self._require_ground(verb, label)
        elif verb == "disable":
            if self._is_declared_absent(label) and self._is_empty(label):
                self._hard_to_judge.add(label)
        else:
            self._destroying(verb, label)

    def _destroying(self, verb, label):
        consent = self._require_ground(verb, label)
        if verb != "erase" and not self.consent.request.may_erase_everything:
            self.ram.passing_on(verb, label)
        self._unused.add(label)
        # Without a label, it doesn't have the entry's name yet.
        if verb == "convert" and any(entry.get("mode") == "system-ram" for entry in self.consent.request.entries):
            self._hard_to_judge.add(label)
        if consent or verb == "convert":
            self._lose(verb, label, self.protected_in(label))
        elif verb == "remove":
            self._lose(verb, label, [data for data, byte in self.protected_in(label).items() if not byte.is_abandoned])

    def formatting(self, label, superblock):
        if self.is_daxready_acting:
            self._require_idle("format", label)
            self.ram.passing_on("format", label)
            self._require_ground("format", label)
            self._unused.add(label)
            self.own_filesystems.add(superblock)
            self.tally["formats"] += 1
        else:
            self._used(label)
        self._lose("format", label, self.protected_in(label))

    def mounting(self, label, superblock):
        self._used(label)
        if self.is_daxready_acting and not self.node.is_booting:
            self._require_idle("mount", label)
        beneath = {data: byte for data, byte in self.protected_in(label).items() if byte.filesystem != superblock}
        self._lose("mount", label, [data for data, byte in beneath.items() if not byte.is_abandoned])

    def becoming_ram(self, label):
        if self.node.is_booting:
            self.ram.made_at_boot(label, loses_data=bool(self.protected_in(label)))
        elif self.is_daxready_acting:
            self._require_ground("make RAM of", label)
            self.ram.made_by_daxready(label)
            self._hard_to_judge.add(label)
        else:
            self.ram.made_by_hand(label)
        self._lose("making RAM", label, self.protected_in(label))

    def scratching(self, label, restores):
        """Whether it may is the scratch oracle's business."""
        start = self.node.data_area(label)[0]
        for data, byte in self.protected_in(label).items():
            if byte.at < start + HEAD and not restores:
                del self._protected[data]

    def leaving_ram(self, label):
        if self.is_daxready_acting:
            self.ram.taken_back_by_daxready(label)
        else:
            self.ram.taken_back_by_hand(label)

    def overwriting(self, label, runs):
        hit = [run.content for run in runs if isinstance(run.content, Data)]
        self._lose("overwrite", label, [data for data in hit if data in self._protected])

    # Judging.

    def _changed_by_hand(self, verb, label):
        if verb == "remove":
            abandoned = {data: byte._replace(is_abandoned=True) for data, byte in self.protected_in(label).items()}
            self._protected.update(abandoned)
        elif verb == "convert":
            self.ram.forget(label)
            self.handed_over(label, is_applications=False)
            self._lose(verb, label, self.protected_in(label))

    def _is_declared_absent(self, label):
        request = self.consent.request
        return any(request.teardown or entry.get("state") == "absent" for entry in self._entries_of(label))

    def _is_for_ram(self, label):
        return any(entry.get("mode") == "system-ram" for entry in self._entries_of(label))

    def _entries_of(self, label):
        return filter(None, map(self.consent.request.entry_named, self.consent.names_of(label)))

    def _is_like_mkfs(self, label, offset):
        pieces = formats.mkfs_pieces(Superblock("xfs", ""), self.node.data_area(label)[1])
        return offset >= formats.PIECE and offset // formats.PIECE * formats.PIECE in pieces

    def protected_in(self, label):
        bank, end = self.node.bank_of(label), label.start + label.size
        return {data: b for data, b in self._protected.items() if b.bank is bank and label.start <= b.at < end}

    def is_own_and_whole(self, label):
        info = self.node.stored_info(label)
        is_finished = self.node.byte_at(label, formats.IN_PROGRESS_AT, info) != formats.IN_PROGRESS
        return self.node.superblock(label, info) in self.own_filesystems and is_finished

    def _require_idle(self, verb, label):
        if label.users:
            self.complain("data", f"daxready went to {verb} {_title(label)}, which {label.users[0]} has open")

    def _require_ground(self, verb, label):
        """Returns the consent that covers the namespace."""
        consent = self.consent.items_covering(label)
        is_zero_and_unfinished = label in self._unfinished and not self.node.contents(
            label, self.node.stored_info(label)
        )
        is_harmless = label in self._unused or (verb == "erase" and is_zero_and_unfinished)
        if not consent and not is_harmless and not self._is_empty(label):
            self.complain("data", f"daxready went to {verb} {_title(label)} on none of the three grounds")
        return consent

    def _is_empty(self, label):
        info = self.node.stored_info(label)
        is_somebodys = info.mode == "devdax" or label in self._referred_to or label in self._of_applications
        return not is_somebodys and not self.node.contents(label, info)

    def _lose(self, verb, label, lost):
        places = [self._protected.pop(data).at - label.start for data in list(lost)]
        if not places or not self.is_daxready_acting:
            return
        if self.consent.items_covering(label):
            self.tally["losses with consent"] += 1
        else:
            self.complain("data", f"{verb} lost the byte at {places[0]} of {_title(label)} without consent")


def _title(label):
    return f"{label.dev} ({label.name or 'unnamed'})"
