"""Printing a result, or storing it in a file."""

from __future__ import annotations

import os
import sys

from ...plugins.module_utils.base.atomic import replace_text


def takes_colour() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb" and not os.environ.get("NO_COLOR")


def write(path: str | None, text: str, program: str = "pmem-validate") -> bool:
    """Prints if there is no path. Returns whether it worked, and says why not."""
    try:
        if path is None:
            with open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False) as output:
                output.write(text)
        else:
            replace_text(path, text)
    except BrokenPipeError:
        pass  # the reader has seen enough
    except OSError as error:
        print(f"{program}: {path or 'the output'} can't be written: {error.strerror}", file=sys.stderr)
        return False
    return True
