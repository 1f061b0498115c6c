"""Finds, and builds if need be, a program that the roles install on nodes."""

from __future__ import annotations

import base64
import hashlib
import os
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ...validation import build

DOCUMENTATION = """
name: pmem_program
short_description: The built pmem-validate or pmem-bench, on the controller
description:
  - The collection's tarball carries both programs. A checkout or a git install builds them on first use, with the C
    compiler that E(CC) names, in the collection's C(build) directory or, if that is read-only, in C(~/.cache/daxready).
author: The daxready maintainers
options:
  _terms:
    description: V(pmem-validate) or V(pmem-bench).
    required: true
  content:
    description: Also return the program itself.
    type: bool
    default: false
"""

EXAMPLES = """
- name: Show the validator's checksum
  ansible.builtin.debug:
    msg: "{{ lookup('daxready.pmem.pmem_program', 'pmem-validate').sha256 }}"
"""

RETURN = """
_raw:
  description: For each program its C(path), its C(sha256) and, if asked for, its C(content) in base64.
  type: list
  elements: dict
"""


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: Any = None, **options: Any) -> list[dict[str, str]]:
        self.set_options(var_options=variables, direct=options)
        return [describe(name, self.get_option("content")) for name in terms]


def describe(name: str, with_content: bool) -> dict[str, str]:
    if name not in build.PROGRAMS:
        raise AnsibleLookupError(f"There is no program {name!r}: choose {' or '.join(build.PROGRAMS)}.")
    try:
        path = build.build(name, _directory_for(name))
        program = path.read_bytes()
    except (build.BuildError, OSError) as error:
        raise AnsibleLookupError(f"{name} could not be built on the controller. {error}") from None
    found = {"path": str(path), "sha256": hashlib.sha256(program).hexdigest()}
    return {**found, "content": base64.b64encode(program).decode()} if with_content else found


def _directory_for(name: str) -> Path:
    own = build.ROOT / "build"
    places = [path for path in (own / "work" / "lock", own / "work", own) if path.exists()] or [build.ROOT]
    if all(os.access(place, os.W_OK) for place in places) or build.is_current(name, own):
        return own
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "daxready" / "programs" / build.fingerprint_of(name)[:16]
