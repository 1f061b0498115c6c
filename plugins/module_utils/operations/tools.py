"""What the module pmem_packages does."""

from __future__ import annotations

import re
from typing import Any, Mapping, Sequence

from ..adapters.host import packages
from ..base.commands import find_tool
from ..base.errors import NodeError
from ..base.quoting import quoted
from ..layout.tools import BATS, HOW_TO_GET_BATS


def install_tools(parameters: Mapping[str, Any], check_mode: bool) -> dict[str, Any]:
    try:
        installed, warnings = provide_all(parameters["tools"], check_mode)
    except NodeError as error:
        return {"failed": True, "outcome": "error", "msg": f"The tools could not be installed: {error}"}
    return {"changed": bool(installed), "packages": installed, "warnings": warnings}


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
