# GNU General Public License v3.0 or later (see LICENSE)
"""Documents the action plugin of the same name."""

from __future__ import annotations

DOCUMENTATION = r"""
module: pmem_record_damage
short_description: Record a node's media errors on the controller
description:
  - Adds an entry to C(HOST.damage.json), and waits until it is on the disk. It never contacts the node.
  - Earlier entries are kept. Nothing is added if there is no damage, or if the last entry says the same.
author: The daxready maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Nothing is written.
    support: full
options:
  directory:
    description: Where the file is. A relative path starts where C(ansible-playbook) was run.
    type: path
    default: reports
  event:
    description: Whether the damage was found, or cleared.
    type: str
    choices: [found, cleared]
    default: found
  damage:
    description: What M(daxready.pmem.pmem_repair) returned as C(damage) or C(cleared).
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Record the damage on the controller
  daxready.pmem.pmem_record_damage:
    damage: "{{ examined.damage }}"
"""

RETURN = r"""
path:
  description: The file.
  returned: success
  type: str
recorded:
  description: The namespaces' damage as the file now has it, for M(daxready.pmem.pmem_repair).
  returned: success
  type: list
"""
