# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the action plugin of the same name."""

from __future__ import annotations

DOCUMENTATION = r"""
module: pmem_steps
short_description: Show the steps that one stage of a plan will take
description:
  - Contacts no node. In check mode it reports the steps as a change, and C(--diff) shows them.
  - Fails if this stage has steps while an earlier stage still has steps too.
author: The daxready maintainers (!UNKNOWN)
options:
  plan:
    description: As M(daxready.pmem.pmem_plan) returns it.
    type: dict
    required: true
  stage:
    description: The stage to show.
    type: str
    required: true
    choices: [regions, namespaces, filesystems]
  previewed:
    description: In check mode, the stages that a real run would have carried out by now.
    type: list
    elements: str
    default: []
  quiet:
    description: Don't print the steps, because the whole plan has been printed.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Show what will happen to the namespaces
  daxready.pmem.pmem_steps:
    plan: "{{ planned.plan }}"
    stage: namespaces
"""
