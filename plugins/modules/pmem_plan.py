# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the action plugin of the same name."""

DOCUMENTATION = r"""
module: pmem_plan
short_description: Plan the steps that give a node the declared layout
description:
  - Reads the node and changes nothing. If the layout can't be reached safely, it fails and gives every reason.
  - In check mode it reports a change when the plan has steps, and C(--diff) shows them.
options:
  install:
    description:
      - If the plan isn't refused, install daxready's program on the node, so that later calls need not send it.
      - Check mode installs nothing.
    type: bool
    default: false
  certify:
    description:
      - With V(if-converged), a node whose plan has no steps is certified in the same call, as by
        M(daxready.pmem.pmem_validate) with these O(variables).
      - With that or with V(later), the task fails if the validator can't be built. So no node is changed that can't
        be certified afterwards.
    type: str
    choices: [never, later, if-converged]
    default: never
extends_documentation_fragment: daxready.pmem.layout
author: The daxready maintainers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Plan one devdax namespace on each region
  daxready.pmem.pmem_plan:
    variables:
      pmem_namespaces:
        - name: heap
          mode: devdax
"""

RETURN = r"""
plan:
  description:
    - The C(steps) and C(warnings) as sentences, the number of steps in each of the C(stages), and more.
    - C(steps_of_stage) has the same steps, by stage.
  returned: success
  type: dict
devices:
  description: The declared namespaces that exist, as in the fact C(pmem_devices).
  returned: success
  type: list
is_done:
  description: The plan has no steps and, unless O(certify=never), the node is certified.
  returned: success, except with C(async)
  type: bool
installed:
  description: Whether the program had to be installed.
  returned: with O(install)
  type: bool
certificate:
  description: As M(daxready.pmem.pmem_validate) returns it.
  returned: if the node was certified in this call
  type: dict
outcome:
  description: C(refused), C(unreachable) or C(error).
  returned: failure
  type: str
codes:
  description: The refusal code of each message in C(msg). The collection's C(docs/refusals.md) explains them.
  returned: when the plan is refused
  type: list
  elements: str
msg_lengths:
  description: How many characters each of those messages has. One line break stands between two messages.
  returned: when there are several refusals
  type: list
  elements: int
"""
