#include "numa.h"

#include <errno.h>
#include <limits.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "mapping.h"

enum { MASK_BITS = sizeof(unsigned long) * CHAR_BIT, BATCH_PAGES = 512 };

bool prefer_numa_node(char *start, size_t length, int node) {
  unsigned long mask[MOST_NUMA_NODES / MASK_BITS] = {0};
  mask[node / MASK_BITS] = 1ul << node % MASK_BITS;
  /* The kernel reads one bit fewer than it is told. */
  return !syscall(SYS_mbind, start, length, (long)MPOL_PREFERRED, mask, MOST_NUMA_NODES + 1l, 0l);
}

/* With no targets, move_pages only says where each page is. */
static long count_on_node(void **pages, long count, int node) {
  int places[BATCH_PAGES];
  if (syscall(SYS_move_pages, 0l, count, pages, NULL, places, 0l) < 0)
    return -1;
  long found = 0;
  for (long index = 0; index < count; index++)
    found += places[index] == node;
  return found;
}

static long gather_batch(char *start, long count, int node) {
  void *pages[BATCH_PAGES];
  int targets[BATCH_PAGES], outcomes[BATCH_PAGES];
  for (long index = 0; index < count; index++) {
    pages[index] = start + index * SMALL_PAGE;
    targets[index] = node;
  }
  long found = count_on_node(pages, count, node);
  if (found < 0 || found == count)
    return found;
  if (syscall(SYS_move_pages, 0l, count, pages, targets, outcomes, (long)MPOL_MF_MOVE) < 0 && errno != ENOMEM)
    return -1;
  return count_on_node(pages, count, node);
}

long gather_on_numa_node(char *start, size_t length, int node) {
  long pages = (long)(length / SMALL_PAGE), total = 0;
  for (long done = 0; done < pages; done += BATCH_PAGES) {
    long found = gather_batch(start + done * SMALL_PAGE, pages - done < BATCH_PAGES ? pages - done : BATCH_PAGES, node);
    if (found < 0)
      return -1;
    total += found;
  }
  return total;
}
