"""The program's __main__.py."""

import os
import sys
from importlib import import_module

if __name__ == "__main__":
    # Through a descriptor, so that a playbook can replace the file while this one runs.
    sys.path[0] = f"/proc/self/fd/{os.open(sys.path[0], os.O_RDONLY)}"
    sys.exit(import_module("daxready.validation.commands").run_program(sys.argv))
