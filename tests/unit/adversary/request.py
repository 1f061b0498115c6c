"""What the operator asks of one run, read as docs/layout.md describes it."""

import re
from typing import NamedTuple

from support.formats import GIB, KIB, MIB

HOST = "n1"
DEFAULT_ENTRY = {"name": "data", "mount": "/mnt/pmem{index}"}
ANY_INDEX = range(6)  # regions that are missing, or only remembered, keep theirs
_ALIGNMENTS = {"4KiB": 4 * KIB, "2MiB": 2 * MIB, "1GiB": GIB}


class Request(NamedTuple):
    entries: tuple
    consent: tuple = ()
    playbook: str = "site"  # one of operations.PLAYBOOKS
    more: tuple = ()  # other variables, as pairs
    has_layout: bool = True  # if not, the entries are the default ones
    scratch: tuple = ()  # the words that name a devdax as scratch

    @property
    def teardown(self):
        return self.playbook == "teardown"

    @property
    def provisions(self):
        return self.playbook in ("site", "teardown")

    @property
    def reboots(self):
        return self.playbook in ("boot", "acceptance")

    @property
    def may_erase_everything(self):
        return self.playbook == "retire" and HOST in dict(self.more).get("pmem_allow_sanitize", ())

    def variables(self):
        layout = {"pmem_namespaces": [dict(entry) for entry in self.entries]} if self.has_layout else {}
        return {**layout, "pmem_allow_destroy": list(self.consent), **dict(self.more)}

    def names_in_region(self, index):
        names = []
        for entry in self.entries:
            if "regions" in entry:
                names += [entry["name"]] if entry["regions"] == [index] else []
            elif "count" in entry:
                names += [f"{entry['name']}{index}_{n}" for n in range(entry["count"])]
            else:
                names.append(f"{entry['name']}{index}")
        return names

    def entry_named(self, name):
        for entry in self.entries:
            suffix = "" if "regions" in entry else r"\d_\d" if "count" in entry else r"\d"
            if re.fullmatch(entry["name"] + suffix, name):
                return entry
        return None

    def index_of(self, name):
        return next((index for index in ANY_INDEX if name in self.names_in_region(index)), None)

    def mount_point_of(self, name):
        """The declared one, or else the default."""
        template = self.entry_named(name).get("mount", "/mnt/{name}")
        return template.format(name=name, index=index_in(name) or 0)


def index_in(name):
    """The region index that a name implies."""
    found = re.fullmatch(r"[a-z]+(\d)(_\d)?(\.new)*", name)
    return found and int(found[1])


def asks_for_another(entry, region_size, size, info, filesystem):
    """Whether the entry can only be met by replacing a namespace, or its filesystem."""
    declared = {key: entry[key] for key in ("mode", "map", "filesystem") if key in entry}
    if declared.get("mode") == "system-ram":
        declared["mode"] = "devdax"
    if entry.get("dax"):
        declared.setdefault("mode", "fsdax")
    if "align" in entry:
        declared["align"] = _ALIGNMENTS[entry["align"]]
    if "size" in entry:
        number = int(re.match(r"\d+", entry["size"])[0])
        declared["size"] = region_size * number // 100 if entry["size"].endswith("%") else number * GIB
    found = {"mode": info.mode, "map": info.map, "align": info.align, "size": size, "filesystem": filesystem}
    return entry.get("state") == "absent" or any(found[key] != value for key, value in declared.items())
