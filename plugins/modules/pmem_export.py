# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the action plugin of the same name."""

DOCUMENTATION = r"""
module: pmem_export
short_description: Describe a node's persistent memory as daxready's variables
description:
  - Changes nothing. With the variables it returns, C(site.yml) changes no healthy storage.
  - If the node has drifted from its last declared layout, the variables keep the declared values.
author: The daxready maintainers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Describe the node
  daxready.pmem.pmem_export:
  register: exported
"""

RETURN = r"""
variables:
  description: C(pmem_region_mode) and C(pmem_namespaces).
  returned: success
  type: dict
left_out:
  description: Undeclared namespaces that are disabled, or are system RAM that is offline.
  returned: success
  type: list
  elements: str
notes:
  description: A sentence for each declared value that was kept, although the node differs from it.
  returned: success
  type: list
  elements: str
"""
