"""pmem-status: what a node has. It reads, and writes nothing."""
