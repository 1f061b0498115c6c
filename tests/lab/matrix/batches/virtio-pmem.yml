---
title: virtio-pmem
machine: [--virtio-pmem]
setups:
  virtio_guide:
    title: virtio-pmem with the recipe's XFS, which has DAX and no `MAP_SYNC`
    make: continue_on /dev/pmem0; new_filesystem $name
    full: [page-cache-bypass fail no-map-sync, nt-store fail no-map-sync, huge-pages pass]
    passive: [page-cache-bypass fail no-map-sync]
    memory: emulated
  virtio_ext4:
    title: virtio-pmem with ext4
    make: continue_on /dev/pmem1; format_ext4
    full: [page-cache-bypass fail no-map-sync, nt-store fail no-map-sync, huge-pages pass]
    passive: [page-cache-bypass fail no-map-sync]
