"""Whether the kernel would take a filesystem's options, found out before anything is unmounted."""

from __future__ import annotations

import re
from typing import Collection, Sequence

from ..layout.recipe import DAX_FILESYSTEMS
from ..model import options
from ..model.node import Signature, Volume
from ..model.questions import OptionTrial, TrialResult
from ..model.refusal import Refusal
from .draft import Draft

# These name other devices, or places on the real one, so a scratch filesystem would reject them all.
_OF_THE_DEVICE = ("logdev", "rtdev", "journal_dev", "journal_path", "sb")
_QUOTA_FEATURES = frozenset({"quota", "project"})
_PAGE = 4096


def try_options(draft: Draft, signature: Signature, wanted: Sequence[str], known_good: Collection[str]) -> TrialResult:
    of_filesystem = [option for option in options.for_filesystem(wanted) if option not in ("dax", "nodiscard")]
    new = [option for option in of_filesystem if option not in known_good]
    if not new:
        return TrialResult("accepted")
    if signature.type not in DAX_FILESYSTEMS:
        return TrialResult("untried", f"daxready makes no {signature.type} filesystem to try them on")
    if any(options.name_of(option) in _OF_THE_DEVICE for option in new):
        return TrialResult("untried", "they can be tried only on the filesystem itself")
    tried = [option for option in wanted if option == "ro" or option in of_filesystem]  # norecovery needs ro
    tried = [option for option in tried if options.name_of(option) not in _OF_THE_DEVICE]
    return draft.asker.trial(OptionTrial(signature.type, tuple(tried), signature.features & _QUOTA_FEATURES))


def obstacles_to_dax(name: str, signature: Signature, volume: Volume, kernel: str) -> list[Refusal]:
    """What makes a mount with `dax` fail. A scratch filesystem can't show these."""
    anew = "For DAX here, copy the data off and make the filesystem again."
    major = re.match(r"\d+", kernel)
    if signature.reflink and major and int(major[0]) < 6:
        found = f"The XFS on {name} has reflink, which Linux before 6.0 won't mount with DAX."
        return [Refusal("reflink", found, f"Write dax: false, or use a newer kernel. {anew}")]
    if signature.reflink and volume.start:
        found = f"The XFS on {name} has reflink and is on a partition, which Linux won't mount with DAX."
        return [Refusal("reflink", found, f"Write dax: false. {anew}")]
    if signature.type != "ext4":
        return []
    reasons = {
        f"has blocks of {signature.block_size} bytes": signature.block_size not in (None, _PAGE),
        "has the feature inline_data": "inline_data" in signature.features,
        "is on a partition that doesn't start at a multiple of 4 KiB": volume.start % _PAGE != 0,
    }
    return [
        Refusal(
            "no-dax", f"The ext4 on {name} {reason}, so Linux won't mount it with DAX.", f"Write dax: false. {anew}"
        )
        for reason, holds in reasons.items()
        if holds
    ]
