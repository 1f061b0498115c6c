---
# SAP HANA: one DAX filesystem a socket. In global.ini, set basepath_persistent_memory_volumes to
#   {{ pmem_devices | map(attribute='mount') | join(';') }}
pmem:
  hosts:
    hana1.invalid:
  vars:
    hana_sid: HDB
    pmem_region_mode: appdirect
    pmem_namespaces:
      - name: hana
        mode: fsdax
        filesystem: xfs
        mount: "/hana/pmem/{{ hana_sid }}/pmem{index}"
        # Numbers, because the HANA installer creates <sid>adm and sapsys later. Give it the same two.
        owner: 1001
        group: 79
        permissions: "0750"
