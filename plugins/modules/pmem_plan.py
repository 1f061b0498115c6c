# GNU General Public License v3.0 or later (see LICENSE)
"""Reads a node and plans it."""

from __future__ import annotations

DOCUMENTATION = r"""
module: pmem_plan
short_description: Plan the steps that give a node the declared layout
description:
  - Reads the node and changes nothing. If the layout can't be reached safely, it fails and gives every reason.
  - In check mode it reports a change when the plan has steps, and C(--diff) shows them.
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

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base import payload

payload.compile_sources_once()

from ..module_utils.operations.provision import planning, provisioning


def main() -> None:
    module = AnsibleModule(provisioning.ARGUMENTS, supports_check_mode=True)
    result = planning.plan_node(module.params, module.check_mode)
    (module.fail_json if result.get("failed") else module.exit_json)(**result)


if __name__ == "__main__":
    main()
