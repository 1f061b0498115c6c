"""What pmem-validate and pmem-bench share."""
