"""Carries out one stage of a node's plan."""

from __future__ import annotations

DOCUMENTATION = r"""
module: pmem_apply
short_description: Carry out one stage of a persistent memory layout
description:
  - Takes the node's lock, reads and plans again, acts, and confirms the result.
  - Run the stages in order. M(daxready.pmem.pmem_plan) is the check mode of all three.
options:
  stage:
    description: The stage to carry out.
    type: str
    required: true
    choices: [regions, namespaces, filesystems]
extends_documentation_fragment: daxready.pmem.layout
author: The daxready maintainers
"""

EXAMPLES = r"""
- name: Create the host's namespaces
  daxready.pmem.pmem_apply:
    stage: namespaces
    variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
"""

RETURN = r"""
done:
  description: The steps that were carried out, as sentences.
  returned: always
  type: list
plan:
  description: What is left to do, as M(daxready.pmem.pmem_plan) returns it.
  returned: success
  type: dict
devices:
  description: The declared namespaces that exist, as in the fact C(pmem_devices).
  returned: success
  type: list
"""

from typing import Any, Sequence

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.apply.performer import Performer
from ..module_utils.apply.stage import run_stage
from ..module_utils.commands import provisioning
from ..module_utils.layout.declared import Layout
from ..module_utils.model.node import Node
from ..module_utils.planner.node_plan import UNUSED_CONSENT
from ..module_utils.planner.plan import STAGES, Action
from ..module_utils.regions.backends import HANDLERS, PLANNERS


def main() -> None:
    module = AnsibleModule({**provisioning.ARGUMENTS, "stage": {"required": True, "choices": list(STAGES)}})
    done: list[str] = []
    warnings: list[str] = []

    def perform(node: Node, steps: Sequence[Action]) -> None:
        Performer(node, lambda action: done.append(action.describe()), warnings.append, HANDLERS).perform_all(steps)

    def apply(layout: Layout) -> dict[str, Any]:
        node, plan = run_stage(module.params["stage"], layout, lambda: provisioning.read(layout), perform, PLANNERS)
        # Consent that this very run used up looks unused afterwards.
        warnings.extend(warning for warning in plan.warnings if not warning.startswith(UNUSED_CONSENT))
        return provisioning.summarise(node, layout, plan._replace(warnings=tuple(warnings)))

    result = provisioning.under_lock(module.params, apply)
    result.update(changed=bool(done), done=done, diff={"prepared": "".join(f"+ {step}\n" for step in done)})
    (module.fail_json if result.get("failed") else module.exit_json)(**result)


if __name__ == "__main__":
    main()
