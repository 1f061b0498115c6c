/* Placing private memory on a NUMA node, by system calls alone. Each function sets errno if it fails. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_NUMA_NODES = 1024 };

/* Call it before the memory is touched. If the node is full, pages come from another one. A strict binding
   would instead start the OOM killer, which may choose any process that uses the node. */
bool prefer_numa_node(char *start, size_t length, int node);

/* Moves there what the kernel took from other nodes, as far as it fits. This never starts the OOM killer.
   Returns how many pages are then on the node, or -1. */
long gather_on_numa_node(char *start, size_t length, int node);
