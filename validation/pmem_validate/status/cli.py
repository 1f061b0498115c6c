"""The entry of pmem-status."""

from __future__ import annotations

import argparse
import json
import sys
from typing import Sequence

from ....plugins.module_utils.contracts.exit_statuses import INCOMPLETE
from .. import VERSION, output
from . import inventory, tree

PROGRAM = "pmem-status"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog=PROGRAM,
        description=(
            "Shows this node's persistent memory: sockets, DIMMs, regions, namespaces and mounts. It writes "
            "nothing. Only root sees the DIMMs' health and firmware, and media errors."
        ),
        epilog=(
            "Exit status: 0 the node was shown, even if it is unhealthy; 2 wrong usage; 3 the node could not be read."
        ),
        allow_abbrev=False,
    )
    parser.add_argument("--format", type=str.lower, choices=("text", "json"), default="text")
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    options = parser.parse_args(arguments)

    status = inventory.read()
    if options.format == "json":
        text = json.dumps(status, indent=2) + "\n"
    else:
        has_unicode = (sys.stdout.encoding or "").lower() == "utf-8"
        text = tree.as_text(status, output.takes_colour(), has_unicode)
    is_written = output.write(None, text, PROGRAM)
    return 0 if is_written and status["memory"]["kind"] != "unknown" else INCOMPLETE
