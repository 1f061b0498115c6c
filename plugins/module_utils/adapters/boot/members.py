"""What LVM and mdadm.conf say about a device that is a member of something larger."""

from __future__ import annotations

import json
import re
from typing import Iterator, Mapping, NamedTuple

from ...base.commands import find_tool, run
from ...base.errors import NodeError
from ...base.files import list_directory, read_text

MDADM_FILES = ("/etc/mdadm.conf", "/etc/mdadm/mdadm.conf")


class VolumeGroup(NamedTuple):
    name: str
    member_uuids: frozenset[str]
    volumes: tuple[str, ...]
    lacks_members: bool = False

    def mapper_path(self, volume: str) -> str:
        return f"/dev/mapper/{self.name.replace('-', '--')}-{volume.replace('-', '--')}"


def read_volume_groups() -> tuple[VolumeGroup, ...]:
    if not find_tool("lvm"):
        return ()
    report = ["--readonly", "--reportformat", "json", "--options"]
    members = run(["lvm", "pvs", *report, "vg_name,pv_uuid,vg_missing_pv_count"])
    return parse_volume_groups(members, run(["lvm", "lvs", *report, "vg_name,lv_name"]))


def parse_volume_groups(pvs: str, lvs: str) -> tuple[VolumeGroup, ...]:
    """Physical volumes that are in no group come as a group without a name or volumes."""
    try:
        members, volumes = json.loads(pvs)["report"][0]["pv"], json.loads(lvs)["report"][0]["lv"]
        return tuple(
            VolumeGroup(
                name,
                frozenset(row["pv_uuid"] for row in members if row["vg_name"] == name),
                tuple(row["lv_name"] for row in volumes if row["vg_name"] == name),
                any(int(row["vg_missing_pv_count"] or 0) for row in members if row["vg_name"] == name),
            )
            for name in sorted({row["vg_name"] for row in members})
        )
    except (ValueError, LookupError, TypeError) as error:
        raise NodeError(f"LVM's report can't be read ({error!r})") from error


def read_mdadm_conf() -> str:
    extras = [f"{path}.d/{name}" for path in MDADM_FILES for name in list_directory(f"{path}.d")]
    return "\n".join(read_text(path) for path in (*MDADM_FILES, *extras))


def array_paths(member: str, tags: Mapping[str, str], mdadm_conf: str) -> Iterator[str]:
    """The paths that a member's array may have once it is assembled."""
    digits, label = tags.get("UUID", "").replace("-", ""), tags.get("LABEL", "")
    uuid, name = ":".join(re.findall(".{8}", digits)), label.rpartition(":")[2]
    # A line that starts with a blank continues the one before it.
    for line in re.sub(r"\n[ \t]+", " ", re.sub(r"(?m)(^|[ \t])#.*", "", mdadm_conf)).split("\n"):
        words = line.split()
        if len(words) < 3 or words[0].upper() != "ARRAY":
            continue
        identity = {key.lower(): value for key, _equals, value in (word.partition("=") for word in words[2:])}
        if "uuid" in identity:
            matches = re.sub(r"\W", "", identity["uuid"]).lower() == digits
        else:
            matches = identity.get("name") in (label, name) or member in identity.get("devices", "").split(",")
        if matches:
            yield words[1] if words[1].startswith("/") else f"/dev/md/{words[1]}"
    if name:
        yield from (f"/dev/md/{name}", f"/dev/md/{label}", f"/dev/disk/by-id/md-name-{label}")
    if name.isdigit():
        yield f"/dev/md{name}"
    yield f"/dev/disk/by-id/md-uuid-{uuid}"
