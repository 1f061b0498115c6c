"""The options that pmem_plan and pmem_apply share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  variables:
    description:
      - The C(pmem_*) variables that declare the layout and give consent, by name.
      - The lookup C(daxready.pmem.pmem_variables) collects a host's.
    type: dict
    default: {}
  teardown:
    description: Treat every declared namespace as absent.
    type: bool
    default: false
  controller_boot_id:
    description: The controller's boot ID, by which a node knows that it must not be rebooted. Filled in for you.
    type: str
  pause_after:
    description:
      - A namespace counts as empty only when every byte of it has been read, which takes minutes for a terabyte.
      - The seconds of such reading between two progress messages; 60 by default.
    type: float
  resumes:
    description: Whether this call goes on with the reading after a progress message. Filled in for you.
    type: bool
    default: false
"""
