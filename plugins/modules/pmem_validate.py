# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the action plugin of the same name."""

DOCUMENTATION = r"""
module: pmem_validate
short_description: Certify a node's persistent memory
description:
  - Runs C(/usr/sbin/pmem-validate), returns its certificate, and keeps a copy in C(/var/lib/daxready).
  - Installs it first if need be, also as C(pmem-bench) and C(pmem-status).
  - A node that isn't certified doesn't fail this task; M(daxready.pmem.pmem_verdict) does that.
author: The daxready maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Says whether the program would be installed. Nothing is run, and there is no certificate.
    support: full
options:
  variables:
    description:
      - The host's C(pmem_*) variables, from the lookup P(daxready.pmem.pmem_variables#lookup).
      - They give the layout and the validator's settings, unless the options below do.
    type: dict
    default: {}
  sha256:
    description:
      - A checksum from the lookup P(daxready.pmem.pmem_program#lookup). Usually left out.
      - With it and without O(content), a node that lacks the program isn't sent it. Then RV(current) is false.
    type: str
  content:
    description: The program in base64, from the same lookup.
    type: str
  bench_sha256:
    description: Has no effect, since C(pmem-bench) is the same program.
    type: str
  bench_content:
    description: Has no effect either.
    type: str
  layout:
    description: The C(pmem_*) variables to check against. Left out, the layout stored on the node is used.
    type: dict
  waive:
    description: Checks whose failure becomes a recorded warning.
    type: list
    elements: str
    default: []
  acknowledge:
    description: Causes such as C(dirty-shutdown), which stay in every certificate until they are acknowledged.
    type: list
    elements: str
    default: []
  thresholds:
    description: Limits by name, as for C(pmem-validate --threshold).
    type: dict
    default: {}
  min_firmware:
    description: The oldest firmware that passes, by kind of DIMM, as for C(pmem-validate --min-firmware).
    type: raw
  scratch:
    description: The devdax namespaces whose first 64 KiB the checks may overwrite. Device numbers are refused.
    type: list
    elements: str
    default: []
  passive:
    description: Only read. Skip the checks that write to persistent memory or measure time.
    type: bool
    default: false
  acceptance:
    description: Add the check C(survives-reboot), for the pattern that C(acceptance.yml) stored before the reboot.
    type: bool
    default: false
  timeout:
    description: Seconds that one check may take.
    type: float
    default: 120
  lock_timeout:
    description: Seconds to wait for another daxready run on the node. Left out, the default of C(pmem_lock_timeout).
    type: float
"""

EXAMPLES = r"""
- name: Certify the node
  daxready.pmem.pmem_validate:
    min_firmware: {optane-100: "01.02.00.5446"}
  become: true
"""

RETURN = r"""
current:
  description: Whether the node now has this release's program.
  returned: always
  type: bool
certificate:
  description: As C(validation/certificate.schema.json) describes it. Null if the program was not run.
  returned: always
  type: dict
"""
