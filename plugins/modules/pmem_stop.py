# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the action plugin of the same name."""

DOCUMENTATION = r"""
module: pmem_stop
short_description: End a host's run with an outcome for the fleet report
description: Fails like M(ansible.builtin.fail), and says in what state the host is left.
options:
  outcome:
    description: The state that the report shows.
    type: str
    required: true
  msg:
    description: The reason, and what the operator should do.
    type: str
    required: true
  codes:
    description: The refusal code of each line of O(msg), if it has any.
    type: list
    elements: str
    default: []
author: The daxready maintainers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Stop if daxready may not reboot this node
  daxready.pmem.pmem_stop:
    outcome: reboot-required
    msg: Reboot the node, and run again.
"""
