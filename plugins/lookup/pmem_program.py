# GNU General Public License v3.0 or later (see LICENSE)
"""Finds, and builds if need be, a program that the roles install on nodes."""

from __future__ import annotations

DOCUMENTATION = """
name: pmem_program
short_description: The built pmem-validate or pmem-bench, on the controller
description:
  - The collection's tarball carries both programs. A checkout or a git install builds them on first use, with the C
    compiler that E(CC) names, in the collection's C(build) directory or, if that is read-only, in C(~/.cache/daxready).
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
import os
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ...validation import sources


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: Any = None, **options: Any) -> list[dict[str, str]]:
        self.set_options(var_options=variables, direct=options)
        return [describe(name, self.get_option("content")) for name in terms]


def describe(name: str, with_content: bool) -> dict[str, str]:
    if name not in sources.PROGRAMS:
        raise AnsibleLookupError(f"There is no program {name!r}: choose {' or '.join(sources.PROGRAMS)}.")
    try:
        fingerprint = sources.fingerprint_of(name)
        path = _find_built(name, fingerprint) or _build(name, fingerprint)
        program = path.read_bytes()
    except OSError as error:
        raise _not_built(name, error) from None
    found = {"path": str(path), "sha256": hashlib.sha256(program).hexdigest(), "sources_sha256": fingerprint}
    return {**found, "content": base64.b64encode(program).decode()} if with_content else found


def _find_built(name: str, fingerprint: str) -> Path | None:
    paths = (sources.ROOT / "build" / name, _cache_for(fingerprint) / name)
    return next((path for path in paths if sources.is_built_from(fingerprint, path)), None)


def _build(name: str, fingerprint: str) -> Path:
    from ...validation import build  # Ansible compiles each import again for every host, and few of them need this

    own = sources.ROOT / "build"
    places = [path for path in (own / "work" / "lock", own / "work", own) if path.exists()] or [sources.ROOT]
    is_writable = all(os.access(place, os.W_OK) for place in places)
    try:
        return build.build(name, own if is_writable else _cache_for(fingerprint))
    except build.BuildError as error:
        raise _not_built(name, error) from None


def _cache_for(fingerprint: str) -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(cache, "daxready", "programs", fingerprint[:16])


def _not_built(name: str, error: Exception) -> AnsibleLookupError:
    return AnsibleLookupError(f"{name} could not be built on the controller. {error}")
