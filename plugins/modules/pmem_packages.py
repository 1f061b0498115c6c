# GNU General Public License v3.0 or later (see LICENSE)
"""Installs the packages that hold the tools which a node lacks."""

from __future__ import annotations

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

import re
from typing import Sequence

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.adapters.host import packages
from ..module_utils.base.commands import find_tool
from ..module_utils.base.errors import NodeError
from ..module_utils.base.quoting import quoted
from ..module_utils.layout.tools import BATS, HOW_TO_GET_BATS


def provide(tools: Sequence[str], check_mode: bool) -> list[str]:
    for tool in tools:
        if not re.fullmatch(r"\w[\w.+-]*\w", tool):  # a package manager would take anything else for an order
            raise NodeError(f"{quoted(tool)} is not the name of a command")
    needed = packages.packages_with(tool for tool in tools if not find_tool(tool))
    if needed and not check_mode:
        packages.install(needed)
        still_missing = [tool for tool in tools if not find_tool(tool)]
        if still_missing:
            raise NodeError(f"the node still lacks {', '.join(still_missing)} after installing {', '.join(needed)}")
    return needed


def provide_all(tools: Sequence[str], check_mode: bool) -> tuple[list[str], list[str]]:
    """The packages, and the warnings. Bats is asked for apart, since one unknown name fails a whole installation."""
    installed = provide([tool for tool in tools if tool != BATS], check_mode)
    try:
        return sorted(installed + provide([tool for tool in tools if tool == BATS], check_mode)), []
    except NodeError as error:
        return installed, [
            f"Provisioning continues without Bats, but certification needs it. {HOW_TO_GET_BATS} {error}"
        ]


def main() -> None:
    module = AnsibleModule({"tools": {"type": "list", "elements": "str", "required": True}}, supports_check_mode=True)
    try:
        installed, warnings = provide_all(module.params["tools"], module.check_mode)
    except NodeError as error:
        module.fail_json(msg=f"The tools could not be installed: {error}", outcome="error")
    for warning in warnings:
        module.warn(warning)
    module.exit_json(changed=bool(installed), packages=installed)


if __name__ == "__main__":
    main()
