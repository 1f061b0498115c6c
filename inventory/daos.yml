---
# DAOS: one fsdax namespace an engine, which DAOS formats and mounts itself.
# It doesn't follow links, so template each engine's scm_list in daos_server.yml from the real device:
#   {% for namespace in pmem_devices %}
#   - pinned_numa_node: {{ namespace.numa_node }}
#     storage:
#       - {class: dcpm, scm_mount: /mnt/daos{{ loop.index0 }}, scm_list: [{{ namespace.device }}]}
#   {% endfor %}
pmem:
  hosts:
    daos1.invalid:
  vars:
    pmem_region_mode: appdirect
    pmem_namespaces:
      - name: daos
        mode: fsdax
        filesystem: none
