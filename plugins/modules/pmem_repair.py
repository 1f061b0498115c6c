# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the action plugin of the same name."""

DOCUMENTATION = r"""
module: pmem_repair
short_description: Find and clear media errors
description:
  - The role C(daxready.pmem.repair) runs the steps in order, and records the damage before it clears any.
  - Every step but V(wait) first restores a namespace that a killed run left unmounted or disabled.
  - A filesystem that may have lost metadata stays unmounted until its check passes. V(examine) and V(clear) check it.
author: The daxready maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Names the damage, and says what would be cleared. No scrub is started.
    support: full
options:
  step:
    description:
      - V(scrub) has the server search its memory for errors (an address range scrub). V(wait) waits for its end.
      - V(examine) finds the files or other data in each bad range.
      - V(clear) writes zeros over the bad ranges of the namespaces in C(pmem_allow_clear_errors).
    type: str
    required: true
    choices: [scrub, wait, examine, clear]
  variables:
    description: The host's C(pmem_*) variables, from the lookup P(daxready.pmem.pmem_variables#lookup).
    type: dict
    default: {}
  scrub_timeout:
    description: Seconds that V(wait) may take.
    type: float
    default: 86400
  search_timeout:
    description: Seconds that V(examine) may search for files.
    type: float
    default: 600
  recorded:
    description: For V(clear), the damage that M(daxready.pmem.pmem_record_damage) has stored. Only that is cleared.
    type: list
    elements: dict
    default: []
"""

EXAMPLES = r"""
- name: Find the files that media errors have damaged
  daxready.pmem.pmem_repair:
    step: examine
  become: true
"""

RETURN = r"""
scrubbing:
  description: Whether a scrub is running.
  returned: from scrub and wait
  type: bool
can_scrub:
  description: Whether the server can run a scrub.
  returned: from scrub
  type: bool
damage:
  description: The bad ranges of each namespace and the data in them, and the bad ranges outside any namespace.
  returned: from examine
  type: dict
summary:
  description: The same, as sentences.
  returned: from examine
  type: list
has_consent:
  description: Whether C(pmem_allow_clear_errors) names a namespace.
  returned: from examine
  type: bool
cleared:
  description: The damage that was cleared, in the form of RV(damage).
  returned: from clear
  type: dict
notices:
  description:
    A sentence for each item of C(pmem_allow_clear_errors) that wasn't needed, and for each filesystem
    that stays unmounted.
  returned: from clear
  type: list
done:
  description: The changes that were made, as sentences.
  returned: except from wait
  type: list
"""
