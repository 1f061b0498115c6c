---
# pmem_region_mode, pmem_memory_percent and pmem_reserved_percent have no default: left out, they are not enforced.
# pmem_cxl_regions has none either: left out, CXL regions stay as they are.
pmem_allow_reboot: false
pmem_reboot_batch: 1
pmem_reboot_timeout: 1800
