---
argument_specs:
  main:
    short_description: Carry out the namespaces stage of the plan
    description: The layout and the consent come from the variables of the role daxready.pmem.preflight.
    options: {}
