# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the action plugin of the same name."""

DOCUMENTATION = r"""
module: pmem_packages
short_description: Install the tools that a node lacks
description:
  - Uses the node's own apt-get, dnf, yum or zypper, and so needs no other collection and no Python bindings.
  - A tool that is already there is left as it is.
  - If V(bats) can't be installed, that is only a warning, since provisioning doesn't need it.
author: The daxready maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Says which packages would be installed.
    support: full
options:
  tools:
    description: The commands that the node must have, as in C(missing_tools) of a plan.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Install ndctl and xfsprogs
  daxready.pmem.pmem_packages:
    tools: [ndctl, mkfs.xfs]
  become: true
"""

RETURN = r"""
packages:
  description: The packages that were installed, or would be.
  returned: success
  type: list
  elements: str
"""
