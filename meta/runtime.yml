---
requires_ansible: ">=2.16.0"
plugin_routing:
  action:
    pmem_apply:
      redirect: daxready.pmem.on_node
    pmem_benchmark:
      redirect: daxready.pmem.on_node
    pmem_export:
      redirect: daxready.pmem.on_node
    pmem_info:
      redirect: daxready.pmem.on_node
    pmem_plan:
      redirect: daxready.pmem.on_node
    pmem_validate:
      redirect: daxready.pmem.on_node
