"""Whether the kernel would mount a filesystem with some options: what is known, and what has to be tried."""

from __future__ import annotations

from typing import Collection, Iterator, Literal, Sequence

from ..layout.recipe import DAX_FILESYSTEMS
from ..model import options
from ..model.node import Host, Signature, Volume, asks_for_dax
from ..model.questions import OptionTrial, TrialResult
from ..model.refusal import Refusal

# These name other devices, or places on the real one, so a scratch filesystem would reject them all.
OF_THE_DEVICE = ("logdev", "rtdev", "journal_dev", "journal_path", "sb")
_QUOTA_FEATURES = frozenset({"quota", "project"})
_PAGE = 4096


def in_doubt(wanted: Sequence[str], known_good: Collection[str] = ()) -> list[str]:
    """The options that a filesystem may reject. A scratch filesystem has no DAX, so that is judged apart."""
    sure = (*known_good, "dax", "dax=always", "nodiscard")
    return [option for option in options.for_filesystem(wanted) if option not in sure]


def trial_for(signature: Signature, wanted: Sequence[str], known_good: Collection[str]) -> OptionTrial | TrialResult:
    """What to try on a scratch filesystem, or the result if there is nothing to try there."""
    new = in_doubt(wanted, known_good)
    if not new:
        return TrialResult("accepted")
    if signature.type not in DAX_FILESYSTEMS:
        return TrialResult("untried", f"daxready can't make a temporary {signature.type} filesystem to try them on")
    if any(options.name_of(option) in OF_THE_DEVICE for option in new):
        return TrialResult("untried", "they can be tried only on the filesystem itself")
    tried = [option for option in wanted if option == "ro" or option in in_doubt(wanted)]  # norecovery needs ro
    tried = [option for option in tried if options.name_of(option) not in OF_THE_DEVICE]
    return OptionTrial(signature.type, tuple(tried), signature.features & _QUOTA_FEATURES)


def conflicts(filesystem: str, wanted: Sequence[str]) -> Iterator[str]:
    """What the kernel rejects only as it mounts, although it knows each option."""
    if filesystem == "ext4" and asks_for_dax(wanted) and "data=journal" in wanted:
        yield "ext4 does not accept data=journal together with DAX"
    if filesystem != "xfs":
        return
    if "norecovery" in wanted and "ro" not in wanted:
        yield "XFS accepts norecovery only together with ro"
    if (options.value_of("sunit", wanted) is None) != (options.value_of("swidth", wanted) is None):
        yield "XFS accepts sunit and swidth only together"
    buffers = options.value_of("logbufs", wanted) or ""
    if buffers.isdecimal() and int(buffers) not in (0, *range(2, 9)):
        yield "XFS accepts only 2 to 8 for logbufs"


def reflink_obstacle(signature: Signature, kernel: str, is_on_partition: bool) -> Literal["kernel", "partition"] | None:
    """Why Linux won't mount an XFS that has reflink with the option dax."""
    if signature.reflink and () < Host(kernel=kernel).kernel_version < (6, 0):
        return "kernel"
    return "partition" if signature.reflink and is_on_partition else None


def obstacles_to_dax(name: str, signature: Signature, volume: Volume, kernel: str) -> list[Refusal]:
    """What makes a mount with `dax` fail. A scratch filesystem can't show these."""
    anew = "To get DAX here, copy the data to another place and make the filesystem again."
    obstacle = reflink_obstacle(signature, kernel, bool(volume.start))
    if obstacle == "kernel":
        found = f"The XFS on {name} has reflink, which Linux before 6.0 won't mount with DAX."
        return [Refusal("reflink", found, f"Set dax: false, or use a newer kernel. {anew}")]
    if obstacle == "partition":
        found = f"The XFS on {name} has reflink and is on a partition, which Linux won't mount with DAX."
        return [Refusal("reflink", found, f"Set dax: false. {anew}")]
    if signature.type != "ext4":
        return []
    reasons = {
        f"has blocks of {signature.block_size} bytes": signature.block_size not in (None, _PAGE),
        "has the feature inline_data": "inline_data" in signature.features,
        "is on a partition that doesn't start at a multiple of 4 KiB": volume.start % _PAGE != 0,
    }
    return [
        Refusal("no-dax", f"The ext4 on {name} {reason}, so Linux won't mount it with DAX.", f"Set dax: false. {anew}")
        for reason, holds in reasons.items()
        if holds
    ]
