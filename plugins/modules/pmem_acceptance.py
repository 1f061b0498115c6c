# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the action plugin of the same name."""

DOCUMENTATION = r"""
module: pmem_acceptance
short_description: Store the patterns of an acceptance test, before the reboot
description:
  - Stores a pattern in a file on each DAX mount, and at the start of each devdax in O(scratch).
  - If one pattern can't be stored, none is kept.
  - Refuses unless C(pmem_allow_reboot) is V(true) or V(deferred).
  - If the node has rebooted since an earlier call, nothing is stored, and no consent is needed.
    M(daxready.pmem.pmem_validate) then finishes that test.
  - If what that test was about has been made again or changed since, a new test begins instead.
  - Installs C(pmem-validate) if need be.
author: The daxready maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Can run in check mode.
    details: Checks the variables and the consent. Nothing is installed or stored.
    support: partial
options:
  variables:
    description: The host's C(pmem_*) variables, from the lookup P(daxready.pmem.pmem_variables#lookup).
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
  scratch:
    description: devdax namespaces, by name, UUID or link in C(/dev/daxready), whose first 64 KiB may be written.
    type: list
    elements: str
    default: []
  timeout:
    description: Seconds that storing one pattern may take.
    type: float
    default: 120
  discard:
    description: Cancel the test, and remove its patterns.
    type: bool
    default: false
  controller_boot_id:
    description: The controller's boot ID. A node with the same ID is the controller, and isn't rebooted. Don't set it.
    type: str
"""

EXAMPLES = r"""
- name: Store the patterns for a power cycle
  daxready.pmem.pmem_acceptance:
    variables:
      pmem_allow_reboot: deferred
    content: "{{ validator.content }}"
  vars:
    validator: "{{ lookup('daxready.pmem.pmem_program', 'pmem-validate', content=true) }}"
  become: true
"""

RETURN = r"""
current:
  description: False if the node lacks the program, and must be sent O(content).
  returned: success
  type: bool
state:
  description: V(stored) if the patterns wait for a reboot, V(rebooted) after that reboot, and otherwise V(idle).
  returned: success
  type: str
deferred:
  description: Whether the reboot is left to the operator.
  returned: when the program was run
  type: bool
left_behind:
  description: A sentence for each earlier pattern that could not be removed yet.
  returned: when the program was run
  type: list
  elements: str
outcome:
  description: C(refused), C(unreachable) or C(error).
  returned: failure
  type: str
"""
