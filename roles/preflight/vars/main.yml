---
# The package that holds each tool, where the two names differ.
__pmem_packages:
  chattr: e2fsprogs
  dumpe2fs: e2fsprogs
  mkfs.ext4: e2fsprogs
  mkfs.xfs: xfsprogs
  xfs_io: xfsprogs
__pmem_missing_packages: >-
  {{ (__pmem_plan.missing_tools | select('in', __pmem_packages) | map('extract', __pmem_packages) | list
      + __pmem_plan.missing_tools | reject('in', __pmem_packages) | list) | unique }}
