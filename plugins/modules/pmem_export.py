# GNU General Public License v3.0 or later (see LICENSE)
"""Describes a node as host variables."""

from __future__ import annotations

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

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.contracts.refusals import refused
from ..module_utils.layout.declared import Layout
from ..module_utils.operations.entry import enter
from ..module_utils.operations.export.describing import export_node
from ..module_utils.operations.export.last_declared import last_layout
from ..module_utils.operations.provision import provisioning
from ..module_utils.operations.reading import with_surroundings
from ..module_utils.planner.draft import Draft
from ..module_utils.planner.hardware import check_visibility


def export(layout: Layout) -> dict[str, Any]:
    draft = Draft(provisioning.read(layout), layout)
    check_visibility(draft)
    if draft.refusals:
        return refused(draft.refusals)
    return export_node(with_surroundings(draft.node, last_layout(draft.node)))._asdict()


def main() -> None:
    module = AnsibleModule({}, supports_check_mode=True)
    result = enter("export", {"variables": {"pmem_namespaces": []}}, export)
    (module.fail_json if result.get("failed") else module.exit_json)(**result)


if __name__ == "__main__":
    main()
