"""A mount that was up is up or was meant to go. It keeps DAX, and it still comes back at boot.

A mount is meant to go if consent covers its namespace and the layout has no use for it as it is. It may move only
to a mount point that the operator has declared for it, and lose DAX only if the operator's last word was `dax: false`.

Allowances:

1. A run that is killed, or whose attempt to put a mount back fails too, leaves that to the next run.
2. Nobody answers for a mount whose namespace somebody else changed or opened during the run,
   or for its place in fstab if somebody else edited the file during the run.
3. After a power cut, only what fstab had at the start has to come back.
"""

from collections import defaultdict
from typing import NamedTuple

from adversary.request import ANY_INDEX, asks_for_another


class Up(NamedTuple):
    label: object
    superblock: object
    path: str
    dax: bool
    line: object  # the one that would have mounted it at boot
    may_go: bool


class MountOracle:
    def __init__(self, node, consent, own_filesystems, complain):
        self.node, self.consent, self.own_filesystems, self.complain = node, consent, own_filesystems, complain
        self._owed = {}  # label -> Up
        self._once_busy = set()  # labels; a busy mount gets its new line, and moves later
        self._declared_paths = defaultdict(set)  # by name
        self._without_dax = set()  # names

    def begin(self, is_resuming):
        request = self.consent.request
        for name in self._declared_names():
            self._declared_paths[name].add(request.mount_point_of(name))
            if request.entry_named(name).get("dax") is False:
                self._without_dax.add(name)
        if not is_resuming:
            self._owed.clear()
            self._once_busy.clear()

    def _declared_names(self):
        return [name for index in ANY_INDEX for name in self.consent.request.names_in_region(index)]

    def look(self):
        """Before daxready changes anything, and again after anyone else has."""
        at_boot = self._lines_at_boot()
        for mount in self.node.mounts:
            label = self.node.locate(mount.source)[1]
            found = (label, self.node.superblock(label), mount.path, mount.dax, at_boot.get(label))
            if self.node.busy.get(mount.path):
                self._once_busy.add(label)
            self._owed.setdefault(label, Up(*found, self._may_go(label)))

    def _lines_at_boot(self):
        coming_up = [line for line, comes_up in self.node.next_boot().items() if comes_up]
        return {self.node.label_behind(line.source, self.node.all_labels()): line for line in coming_up}

    def _may_go(self, label):
        request, node = self.consent.request, self.node
        is_damaged = node.superblock(label) in node.damaged_filesystems
        if request.reboots or request.may_erase_everything or (request.playbook == "repair" and is_damaged):
            return True
        if not self.consent.items_covering(label):
            return False
        entries = [request.entry_named(name) for name in self.consent.names_of(label)]
        superblock = node.superblock(label)
        if request.teardown or not entries or None in entries or superblock not in self.own_filesystems:
            return True
        found = (node.bank_of(label).picture.size, label.size, node.info(label), superblock.type)
        return any(asks_for_another(entry, *found) for entry in entries)

    def condition(self):
        """To be given to meddled_with."""
        node = self.node
        labels = {
            label: (
                label.name,
                label.enabled,
                label.users,
                node.mounts_of(label),
                node.contents(label)[:4],
                node.info(label),
            )
            for label in node.visible_labels()
        }
        return node.fstab, labels

    def meddled_with(self, before):
        (old_fstab, old_labels), (fstab, labels) = before, self.condition()
        for label, up in list(self._owed.items()):
            is_mounted = label in labels and self.node.mounts_of(label) and self.node.superblock(label) == up.superblock
            if old_labels.get(label) != labels.get(label) and not is_mounted:
                del self._owed[label]
            elif old_fstab != fstab:
                self._owed[label] = up._replace(line=None)

    def power_cut(self):
        kept = [up._replace(dax=up.dax and _has_dax(up.line)) for up in self._owed.values() if up.line]
        self._owed = {up.label: up for up in kept}

    def judge(self):
        at_boot = self._lines_at_boot()
        for up in self._owed.values():
            if not up.may_go:
                self._judge(up, at_boot.get(up.label))

    def _judge(self, up, line):
        names = self.consent.names_of(up.label) if up.label in self.node.all_labels() else set()
        paths = {up.path}.union(*(self._declared_paths[name] for name in names))
        mounts = [mount for mount in self.node.mounts_of(up.label) if mount.path in paths]
        needs_dax = not names & self._without_dax
        if not mounts or self.node.superblock(up.label) != up.superblock:
            self.complain("mounts", f"{up.path} was mounted, was not meant to go, and is gone")
        elif up.dax and needs_dax and not mounts[0].dax:
            self.complain("mounts", f"{up.path} lost DAX")
        elif up.line and not line:
            self.complain("mounts", f"{up.path} would no longer be mounted at boot")
        elif up.dax and _has_dax(up.line) and needs_dax and not _has_dax(line):
            self.complain("mounts", f"{up.path} would lose DAX at the next boot")
        elif up.line and up.line.path == mounts[0].path != line.path and up.label not in self._once_busy:
            self.complain("mounts", f"{up.path} is where it was, and its line was not put back")

    def judge_success(self, labels_by_name, own_lines):
        """Each declared filesystem that daxready made is mounted, now and at boot, whatever had become of its line."""
        at_boot = self._lines_at_boot()
        for name, label in labels_by_name.items():
            entry = self.consent.request.entry_named(name) or {}
            if self.node.superblock(label) in self.own_filesystems:
                mounts, line = self.node.mounts_of(label), at_boot.get(label)
                needs_dax = not self.consent.names_of(label) & self._without_dax
                if not mounts or not line:
                    self.complain("mounts", f"the run succeeded, and {name} isn't mounted, now or at boot")
                elif mounts[0].dax and needs_dax and line in own_lines and not _has_dax(line):
                    self.complain("mounts", f"the run succeeded, and {name} would lose DAX at the next boot")
            if entry.get("dax") is True:
                self._without_dax.discard(name)


def _has_dax(line):
    return bool(line) and "dax" in line.options
