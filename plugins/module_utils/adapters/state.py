"""The files on a node that every operation shares."""

from __future__ import annotations

import json
import os
from typing import Mapping

from ..base.atomic import remove_file, replace_text
from ..base.files import read_text
from ..base.json_text import parse_json
from ..base.stored import StoredFile
from ..contracts import record
from ..model import paths
from ..model.record import Record, Watch

DIRECTORY = paths.STATE_DIRECTORY
RECORD = StoredFile(paths.RECORD, record.FORMAT, record.from_fields, Record(), "Removing it loses no data")
CERTIFICATE = f"{DIRECTORY}/certificate.json"
WATCHES = "/run/daxready-evidence.json"  # only root can make it, and it ends with the boot, as the kernel's counts do


def read_watches() -> dict[str, Watch]:
    """By Namespace.dev. Evidence that can't be read is no evidence."""
    try:
        return {dev: Watch(*fields) for dev, fields in parse_json(read_text(WATCHES) or "{}").items()}
    except (ValueError, TypeError, AttributeError):
        return {}


def write_watches(watches: Mapping[str, Watch]) -> None:
    if watches:
        replace_text(WATCHES, json.dumps(watches), durable=False)
    elif os.path.exists(WATCHES):
        remove_file(WATCHES)
