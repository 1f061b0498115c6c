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
"""
