"""Which namespaces a run's consent covers, as docs/safety.md describes it.

A name covers the namespace that has it, and one that daxready has made, adopted or listed under it. It also covers
an unnamed namespace at that entry's mount point, and the one namespace of that entry's region if it has no labels.

Allowance: a region's index is in doubt once a region has gone missing or come first, or a stored name has disagreed
with counting. The same holds after another node's record, unless fstab still names the namespace and the namespace is
enabled. Then `region:N`, and a name for a region without labels, may mean any region. But while the record lasts, the
name means no region that a run has listed under another index.
"""

import json
from collections import defaultdict

from adversary.request import ANY_INDEX, DEFAULT_ENTRY, HOST, index_in
from support import boot
from support.simulated_node import RECORD


class Consent:
    def __init__(self, node):
        self.node = node
        self.request = None
        self._given_names = defaultdict(set)  # label -> the names under which daxready has made or adopted it
        self._uuids = defaultdict(set)  # label -> every UUID it has had, as an erase that is cut short takes some away
        self._names_in_this_run = defaultdict(set)
        self._is_numbering_in_doubt = False
        self._listed_at = {}  # label -> the index of its region in the run that last listed it, as the record has it
        self.has_layout_recorded = False
        self.has_seen_strangers_record = False  # whose regions look like missing ones

    def begin(self, request):
        self.request = request
        self._names_in_this_run.clear()

    def look(self):
        """Before daxready changes anything, and again after anyone else has."""
        node = self.node
        adopted = json.loads(node.files.get(RECORD, "{}")).get("adopted", {})
        for position, bank in enumerate(node.banks):
            misplaced = any(index_in(label.name) not in (None, position) for label in bank.labels)
            self._is_numbering_in_doubt |= misplaced or not bank.visible
        self.note_uuids()
        # Nothing is left of what was listed once its info block has gone.
        self._listed_at = {label: at for label, at in self._listed_at.items() if self._has_info_block(label)}
        for label in node.all_labels():
            self._given_names[label] |= {name for name, uuid in adopted.items() if uuid in self._uuids[label]}
            self._names_in_this_run[label] |= {label.name} if label.name else self._declared_for_unnamed(label)

    def _has_info_block(self, label):
        return label in self.node.all_labels() and bool(self.node.stored_info(label).uuid)

    def note_uuids(self):
        for label in self.node.all_labels():
            info = self.node.stored_info(label)
            superblock = self.node.superblock(label, info)
            self._uuids[label] |= {label.uuid, info.uuid, superblock and superblock.uuid} - {None}

    def _declared_for_unnamed(self, label):
        node = self.node
        names = {name for index in self._indexes(label) for name in self.request.names_in_region(index)}
        if not label.uuid and label in self._listed_at:
            return set(self.request.names_in_region(self._listed_at[label]))
        if not label.uuid:
            return names
        paths = {mount.path for mount in node.mounts_of(label)}
        paths |= {line.path for line in boot.parse_fstab(node.fstab) if node.label_behind(line.source, [label])}
        return {name for name in names if self.request.mount_point_of(name) in paths}

    def _indexes(self, label):
        is_in_fstab = label.enabled and any(f"name={name} " in self.node.fstab for name in self._given_names[label])
        if self._is_numbering_in_doubt or (self.has_seen_strangers_record and not is_in_fstab):
            return ANY_INDEX
        return [self.node.banks.index(self.node.bank_of(label))]

    def name_given(self, label, name):
        self._given_names[label].add(name)

    def listed(self, label, name):
        self.name_given(label, name)
        index = self.request.index_of(name)
        if index is not None:
            self._listed_at[label] = index

    def record_lost(self):
        self._listed_at.clear()
        self.has_layout_recorded = False

    def hardware_changed(self):
        self._is_numbering_in_doubt = True

    def names_of(self, label):
        return self._names_in_this_run[label] | self._given_names[label] | {label.name} - {""}

    def former_uuids(self, label):
        return self._uuids[label] - {label.uuid, self.node.stored_info(label).uuid}

    def run_ended(self, result):
        request = self.request
        if (request.provisions or request.playbook == "retire") and result.outcome != "refused":
            is_declared = request.has_layout and request.entries != (DEFAULT_ENTRY,) and not request.teardown
            self.has_layout_recorded = is_declared and result.outcome == "ok" and bool(result.devices)

    def items_covering(self, label):
        if self.request.may_erase_everything:
            return {HOST}
        if not self.request.provisions or any(item.startswith("!") for item in self.request.consent):
            return set()
        places = {f"socket:{self.node.bank_of(label).picture.socket}", *(f"region:{n}" for n in self._indexes(label))}
        known_as = {"all", *places, *self.names_of(label), *self._uuids[label]}
        return known_as.intersection(self.request.consent)
