"""The person who keeps the inventory. An edit is a method's name and its arguments."""

import re

from adversary.meddler import pick
from adversary.request import DEFAULT_ENTRY, Request

LAYOUTS = {
    "default": [DEFAULT_ENTRY],
    "half": [{"name": "data", "size": "50%"}],
    "ext4": [{"name": "data", "filesystem": "ext4", "mount": "/srv/{name}"}],
    "application": [{"name": "data", "filesystem": "none"}],
    "devdax": [{"name": "heap", "mode": "devdax"}],
    "sector": [{"name": "log", "mode": "sector"}],
    "pairs": [{"name": "heap", "mode": "devdax", "size": "16GiB", "count": 2}],
    "first region": [{"name": "solo", "regions": [0]}],
    "three modes": [
        {"name": "log", "mode": "sector", "size": "8GiB"},
        {"name": "heap", "mode": "devdax", "size": "25%"},
        {"name": "data", "size": "16GiB"},
    ],
    "data and application": [{"name": "data", "size": "25%"}, {"name": "heap", "filesystem": "none", "size": "16GiB"}],
    "RAM": [{"name": "heap", "mode": "system-ram"}],
    "data and RAM": [{"name": "data", "size": "25%"}, {"name": "heap", "mode": "system-ram", "size": "16GiB"}],
}
_OF_MOUNTS = {"mount", "mount_options", "dax", "adopt"}


def _without_contradictions(entry):
    unfit = set()
    if entry.get("mode") == "devdax":
        unfit = {"filesystem", *_OF_MOUNTS}
    if entry.get("mode") == "sector":
        unfit = {"map", "align", "dax"}
    if entry.get("filesystem") == "none":
        unfit |= _OF_MOUNTS
    unfit |= {"filesystem", "owner", *_OF_MOUNTS} if entry.get("mode") == "system-ram" else {"movable"}
    return {key: value for key, value in entry.items() if key not in unfit}


def as_advised(request, refusal):
    """With the consent that a refusal asks for."""
    asked_for = re.findall(r'add "([^"]+)" to pmem_allow_destroy', refusal)
    return request._replace(consent=tuple(dict.fromkeys([*request.consent, *asked_for])))


class Operator:
    def __init__(self, node, layout):
        self.node = node
        self.declare(layout)
        self.entries_that_worked = self.entries
        self.teardown, self.wipe = False, "signatures"
        self._last_consent, self._was_refused = (), False

    def request(self, edit, consent):
        if edit[0] != "keep":
            self.teardown, self.wipe = False, "signatures"
            if self._was_refused:
                self.go_back()
        getattr(self, edit[0])(*edit[1:])
        request = Request(tuple(map(_without_contradictions, self.entries)), (), self.teardown, self.wipe)
        return request._replace(consent=tuple(self._consent(request, *consent)))

    def hear(self, request, result):
        self._last_consent, self._was_refused = request.consent, result.outcome == "refused"
        if result.outcome == "ok" and not request.teardown:
            self.entries_that_worked = self.entries

    def _consent(self, request, kind, which=0):
        labels = self.node.all_labels()
        if kind == "as before":
            return self._last_consent
        if kind == "declared names":
            return sorted({name for index in range(len(self.node.banks)) for name in request.names_in_region(index)})
        if kind == "stored names":
            return sorted({label.name for label in labels} - {""})
        if kind == "one name":
            return pick([label.name for label in labels if label.name] or ["data0", "data1"], which)
        if kind == "one UUID":
            superblocks = filter(None, map(self.node.superblock, labels))
            of_namespaces = [uuid for label in labels for uuid in (label.uuid, self.node.stored_info(label).uuid)]
            return pick(filter(None, [*of_namespaces, *(superblock.uuid for superblock in superblocks)]), which)
        return [] if kind == "none" else kind.split(",")

    # Edits.

    def keep(self):
        """The same inventory, and the same playbook."""

    def go_back(self):
        self.entries = self.entries_that_worked

    def declare(self, layout):
        self.entries = list(LAYOUTS[layout])

    def set(self, which, key, value):
        """None leaves the key out."""
        position = which % len(self.entries)
        entry = {name: old for name, old in self.entries[position].items() if name != key}
        if value is not None:
            entry[key] = value
        self.entries = [*self.entries[:position], entry, *self.entries[position + 1 :]]

    def tear_down(self, wipe):
        self.teardown, self.wipe = True, wipe
