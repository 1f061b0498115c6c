"""The person who keeps the inventory. An edit is a method's name and its arguments."""

import re

from adversary.meddler import pick
from adversary.request import DEFAULT_ENTRY, HOST, Request

CONSENT_VARIABLES = ("pmem_allow_destroy", "pmem_allow_clear_errors", "pmem_allow_sanitize")
_KEPT, _TABLE = ({"name": name, "size": "8GiB"} for name in ("kept", "table"))
_HEAP, _TIER = (
    {"name": "heap", "mode": "devdax", "size": "8GiB"},
    {"name": "tier", "mode": "system-ram", "size": "8GiB"},
)
LAYOUTS = {
    "default": [DEFAULT_ENTRY],
    "half": [{"name": "data", "size": "50%"}],
    "ext4": [{"name": "data", "filesystem": "ext4", "mount": "/srv/{name}"}],
    "application": [{"name": "data", "filesystem": "none"}],
    "devdax": [{"name": "heap", "mode": "devdax"}],
    "sector": [{"name": "log", "mode": "sector"}],
    "pairs": [{"name": "heap", "mode": "devdax", "size": "16GiB", "count": 2}],
    "first region": [{"name": "solo", "regions": [0]}],
    "one each": [{"name": "solo", "regions": [0]}, {"name": "duo", "regions": [1]}],
    "second region": [{"name": "duo", "regions": [1]}],
    "three modes": [
        {"name": "log", "mode": "sector", "size": "8GiB"},
        {"name": "heap", "mode": "devdax", "size": "25%"},
        {"name": "data", "size": "16GiB"},
    ],
    "data and application": [{"name": "data", "size": "25%"}, {"name": "heap", "filesystem": "none", "size": "16GiB"}],
    "all kinds": [_KEPT, _TABLE, _HEAP, _TIER],
    "all kinds, changed": [_KEPT, {**_TABLE, "filesystem": "ext4"}, _HEAP, _TIER, {**_HEAP, "name": "new"}],
    "table and heap": [_TABLE, _HEAP],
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
        self.playbook, self.more, self.has_layout = "site", {}, True
        self._last_consent, self._was_refused = (), False
        self._in_inventory = {}  # consent that stays for every later run
        self.scratch = {}  # a word that stays in the inventory -> the namespace that was meant by it

    def request(self, edit, consent):
        if edit[0] != "keep":
            self.playbook, self.more, self.has_layout = "site", {}, True
            if self._was_refused:
                self.go_back()
        getattr(self, edit[0])(*edit[1:])
        entries = self.entries if self.has_layout else [DEFAULT_ENTRY]
        more = {**self._in_inventory, **self.more}
        left = more.pop("pmem_allow_destroy", ())
        request = Request(
            tuple(map(_without_contradictions, entries)), (), self.playbook, (*more.items(),), self.has_layout
        )
        items = tuple(dict.fromkeys([*self._consent(request, *consent), *left]))
        return request._replace(consent=items, scratch=tuple(self.scratch))

    def hear(self, request, result):
        self._last_consent, self._was_refused = request.consent, result.outcome == "refused" and request.provisions
        if result.outcome == "ok" and request.playbook == "site":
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

    def drop(self, which):
        """One entry of several."""
        position = which % len(self.entries)
        self.entries = [*self.entries[:position], *self.entries[position + 1 :]] or self.entries

    def tear_down(self, wipe=None, layout=None):
        self.playbook, self.more = "teardown", {"pmem_wipe": wipe} if wipe else {}
        if layout:
            self.declare(layout)

    def site(self):
        """The same inventory, and site.yml."""

    def drop_variables(self):
        """The file with the layout is misnamed for one run."""
        self.has_layout = False

    def leave_consent(self, variable):
        """It goes into the inventory, and is forgotten there."""
        everything = {"pmem_allow_destroy": ["all"], "pmem_allow_sanitize": [HOST]}
        self._in_inventory[variable] = everything.get(variable) or self._titles(self.node.visible_labels())

    def _titles(self, labels):
        return [title for label in labels if (title := label.name or self.node.stored_info(label).uuid)]

    def repair(self, clears=True):
        self.playbook = "repair"
        damaged = [label for label in self.node.visible_labels() if self.node.has_errors(label)]
        self.more = {"pmem_allow_clear_errors": self._titles(damaged)} if clears else {}

    def retire(self, with_consent=True):
        self.playbook, self.more = "retire", {"pmem_allow_sanitize": [HOST]} if with_consent else {}

    def start(self, playbook, which=0, scratch_by=None):
        """With `scratch_by`, a devdax is named as scratch, now and for later runs."""
        self.playbook = playbook
        for label in pick(self.node.dax_labels() if scratch_by else (), which):
            links = [f"/dev/daxready/{name}" for name, device in self.node.links.items() if device == label.device]
            words = {
                "name": label.name,
                "UUID": self.node.info(label).uuid,
                "link": "".join(links[:1]),
                "number": label.device,
            }
            self.scratch = {words[scratch_by] or words["UUID"]: label}
