"""The options that pmem_plan and pmem_apply share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  variables:
    description:
      - The C(pmem_*) variables that declare the layout and give consent, by name.
      - The lookup C(daxready.pmem.pmem_variables) collects them for a host.
    type: dict
    default: {}
  teardown:
    description: Treat every declared namespace as absent.
    type: bool
    default: false
  controller_boot_id:
    description: The controller's boot ID. A node with the same ID is the controller, and isn't rebooted. Don't set it.
    type: str
  pause_after:
    description:
      - A namespace counts as empty only when every byte of it has been read, which takes minutes for a terabyte.
      - This is the number of seconds between two progress messages while it is read. The default is 60.
    type: float
  resumes:
    description: Whether this call continues the reading after a progress message. Don't set it.
    type: bool
    default: false
"""
