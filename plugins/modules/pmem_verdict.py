# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation only: the action plugin of the same name does the work, on the controller."""

DOCUMENTATION = r"""
module: pmem_verdict
short_description: Fail a host that isn't certified
description:
  - Reads the fact C(pmem_certificate), and fails with each failed check and its remedy. It makes no connection.
author: The daxready maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Passes if there is no certificate, since check mode makes none.
    support: full
"""

EXAMPLES = r"""
- name: Continue with certified nodes only
  daxready.pmem.pmem_verdict:
"""

RETURN = r"""
outcome:
  description: V(failed) or V(incomplete).
  returned: failure
  type: str
"""
