"""Documentation only: the action plugin of the same name does the work."""

DOCUMENTATION = r"""
module: pmem_reboot
short_description: Reboot a node, unless another one has not come back
description:
  - Works as M(ansible.builtin.reboot) does. Once a node has not come back in time, the task fails without a reboot on
    every host that it has not begun on, until C(ansible-playbook) ends. Use it with C(throttle).
options:
  reboot_command:
    description: The command that reboots the node.
    type: str
  reboot_timeout:
    description: Seconds to wait for the node to come back.
    type: int
    default: 600
author: The daxready maintainers
"""

EXAMPLES = r"""
- name: Reboot two nodes at a time
  daxready.pmem.pmem_reboot:
    reboot_timeout: 1800
  throttle: 2
"""

RETURN = r"""
rebooted:
  description: Whether the node took the order to reboot.
  returned: when the node could be reached
  type: bool
held_back:
  description: True if the node was left running because of another one.
  returned: when that is so
  type: bool
"""
