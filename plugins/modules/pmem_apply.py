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

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base import payload

payload.compile_sources_once()

from ..module_utils.commands import applying, provisioning
from ..module_utils.planner.plan import STAGES


def main() -> None:
    module = AnsibleModule({**provisioning.ARGUMENTS, "stage": {"required": True, "choices": list(STAGES)}})
    result = applying.apply_stage(module.params)
    (module.fail_json if result.get("failed") else module.exit_json)(**result)


if __name__ == "__main__":
    main()
