# GNU General Public License v3.0 or later (see LICENSE)
"""Finds, and builds if need be, a program that the roles install on nodes."""

from __future__ import annotations

DOCUMENTATION = """
name: pmem_program
short_description: The built pmem-validate or pmem-bench, on the controller
description:
  - The collection's tarball carries the program under both names. A checkout or a git install builds it on first use,
    with the C compiler that E(CC) names, in the collection's C(build) directory or, if that is read-only, in
    C(~/.cache/daxready).
author: The daxready maintainers (!UNKNOWN)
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
  description:
    - For each program its C(path), its C(sha256), its C(sources_sha256) and, if asked for, its C(content) in base64.
    - The modules take either checksum. C(sha256) is the file's, and depends on the controller's Python and compiler.
      C(sources_sha256) is the same on every controller, so two controllers don't keep replacing each other's copy.
  type: list
  elements: dict
"""

import base64
import hashlib
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ...validation.build import NAMES, BuildError
from ..plugin_utils import built_program


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: Any = None, **options: Any) -> list[dict[str, str]]:
        self.set_options(var_options=variables, direct=options)
        return [describe(name, self.get_option("content")) for name in terms]


def describe(name: str, with_content: bool) -> dict[str, str]:
    if name not in NAMES:
        raise AnsibleLookupError(f"There is no program {name!r}: choose {' or '.join(NAMES)}.")
    try:
        path = built_program.find().with_name(name)
    except BuildError as error:
        raise AnsibleLookupError(str(error)) from None
    program = path.read_bytes()
    checksums = {"sha256": hashlib.sha256(program).hexdigest(), "sources_sha256": built_program.fingerprint()}
    found = {"path": str(path), **checksums}
    return {**found, "content": base64.b64encode(program).decode()} if with_content else found
