"""Reads a node and plans it."""

from __future__ import annotations

DOCUMENTATION = r"""
module: pmem_plan
short_description: Plan the way from a node's persistent memory to a declared layout
description:
  - Reads the node and changes nothing. Fails, with every reason, if the layout can't be reached safely.
  - In check mode it reports a change when the plan has steps, and C(--diff) shows them.
extends_documentation_fragment: daxready.pmem.layout
author: The daxready maintainers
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
  description: The C(steps) and C(warnings) as sentences, the number of steps in each of the C(stages), and more.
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
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.commands import provisioning
from ..module_utils.layout.declared import Layout
from ..module_utils.planner.node_plan import make_plan
from ..module_utils.regions.backends import PLANNERS


def plan(layout: Layout) -> dict[str, Any]:
    node = provisioning.read(layout)
    return provisioning.summarise(node, layout, make_plan(node, layout, PLANNERS))


def main() -> None:
    module = AnsibleModule(provisioning.ARGUMENTS, supports_check_mode=True)
    result = provisioning.under_lock(module.params, plan)
    if result.get("failed"):
        module.fail_json(**result)
    steps = result["plan"]["steps"] if module.check_mode else []
    module.exit_json(changed=bool(steps), diff={"prepared": "".join(f"+ {step}\n" for step in steps)}, **result)


if __name__ == "__main__":
    main()
