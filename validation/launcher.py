"""The start of each zipapp's __main__.py. It has to run on Python 3.6, the `python3` of RHEL 8 and SLES 15."""

import os
import sys

OLDEST = (3, 8)
INCOMPLETE = 3


def launch(module: str) -> None:
    if sys.version_info < OLDEST:
        for minor in range(20, OLDEST[1] - 1, -1):
            try:
                os.execvp(f"python3.{minor}", [f"python3.{minor}", *sys.argv])
            except OSError:
                continue
        print(f"{sys.argv[0]} needs Python 3.8 or later, and found none.", file=sys.stderr)
        sys.exit(INCOMPLETE)
    sys.exit(__import__(module, fromlist=["main"]).main())
