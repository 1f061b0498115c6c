"""The entry of pmem-validate."""

from __future__ import annotations

import sys
from typing import Sequence

from ...plugins.module_utils.contracts.exit_statuses import INTERRUPTED, WRONG_USAGE
from .options import UsageError, parse
from .run import run


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return run(parse(arguments))
    except UsageError as error:
        print(f"pmem-validate: {error}", file=sys.stderr)
        return WRONG_USAGE
    except KeyboardInterrupt:
        return INTERRUPTED
