"""pmem-bench: the published experiments on persistent memory, repeated on this node."""
