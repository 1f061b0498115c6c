"""Remedies for an operator who ran a playbook, and so sets variables instead of typing options."""

from __future__ import annotations

import re

_VARIABLES = {
    "--min-firmware": "pmem_min_firmware",
    "--passive": "pmem_validate_passive: true",
    "--scratch": "pmem_validate_scratch",
    "--timeout": "pmem_validate_timeout",
    "--threshold": "pmem_thresholds",
    "--waive": "pmem_waive",
}


def for_ansible(text: str) -> str:
    """Other commands, which stand between backticks, stay as they are."""
    text = re.sub(r"`pmem-validate --acknowledge ([a-z-]+)`", r"validate.yml once with -e pmem_acknowledge=\1", text)
    return re.sub(r"`[^`]*`|(?<!\S)--[a-z-]+", lambda match: _VARIABLES.get(match[0], match[0]), text)
