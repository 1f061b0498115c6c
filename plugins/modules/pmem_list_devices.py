# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the action plugin of the same name."""

DOCUMENTATION = r"""
module: pmem_list_devices
short_description: List the declared namespaces that a node has
description: Reads the node and changes nothing. The roles set the fact C(pmem_devices) from its result.
author: The daxready maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Gives the same result in check mode.
    support: full
options:
  layout:
    description: The C(pmem_*) variables that declare the namespaces. Left out, the layout stored on the node is used.
    type: dict
"""

EXAMPLES = r"""
- name: List the namespaces that daxready set up
  daxready.pmem.pmem_list_devices:
  register: listed
  become: true
"""

RETURN = r"""
devices:
  description: The declared namespaces that exist, as in the fact C(pmem_devices).
  returned: success
  type: list
  elements: dict
"""
