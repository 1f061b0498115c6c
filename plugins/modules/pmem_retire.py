# GNU General Public License v3.0 or later (see LICENSE)
"""Erases all of a node's persistent memory."""

from __future__ import annotations

DOCUMENTATION = r"""
module: pmem_retire
short_description: Erase all of a node's persistent memory, and record the result
description:
  - Removes every namespace, declared or not. Then it runs each DIMM's own erase command, writes zeros to every region,
    and reads them back.
  - It refuses unless C(pmem_allow_sanitize) names the host. Use the role C(daxready.pmem.retire), which runs the steps.
options:
  step:
    description:
      - V(plan) checks that the node can be erased, and changes nothing. Check mode skips the other steps.
      - V(start) removes the mounts, and starts the erasure in a process that survives a lost connection.
      - V(follow) shows the progress until that ends, and fails unless the erasure is confirmed.
    type: str
    required: true
    choices: [plan, start, follow]
  variables:
    description: The host's C(pmem_*) variables, as the lookup C(daxready.pmem.pmem_variables) gives them.
    type: dict
    default: {}
  directory:
    description: Where on the controller C(HOST.erasure.json) goes.
    type: path
    default: reports
  host:
    description: The host's name in the inventory. The action plugin sets it; a task can't.
    type: str
author: The daxready maintainers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: See what retiring the host would do
  daxready.pmem.pmem_retire:
    step: plan
    variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
"""

RETURN = r"""
plan:
  description: The C(steps) as sentences, the C(warnings), and the C(missing_tools).
  returned: success, for the steps plan and start
  type: dict
record:
  description: The erasure's record.
  returned: success, once an erasure has begun
  type: dict
path:
  description: The record's file on the controller.
  returned: once an erasure has begun
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base import payload

payload.compile_sources_once()

_PROGRESS_SECONDS = 30


def main() -> None:
    arguments = {
        "step": {"type": "str", "required": True, "choices": ["plan", "start", "follow"]},
        "variables": {"type": "dict", "default": {}},
        "directory": {"type": "path", "default": "reports"},
        "host": {"type": "str"},
    }
    module = AnsibleModule(arguments, supports_check_mode=True)
    # Following is called again and again, and need not compile the planner each time.
    if module.params["step"] == "follow":
        from ..module_utils.operations.retire import following

        result = following.follow(_PROGRESS_SECONDS)
    else:
        from ..module_utils.operations.retire import command

        result = command.retire(module.params, module.check_mode)
    (module.fail_json if result.get("failed") else module.exit_json)(**result)


if __name__ == "__main__":
    main()
