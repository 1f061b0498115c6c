/* The measurements. Each reports what it saw; judging is left to the caller. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where to measure: in a scratch file in a directory, or at the start of a devdax device. */
struct place {
  const char *path;
  size_t device_align; /* 0 for a directory */
};

void measure_page_cache(struct place place);
void measure_direct_io(const char *directory);
void measure_faults(struct place place, size_t length);
void measure_file_stores(const char *directory, const char *block_device);

/* On a device these two write, and then put back what was there. */
void measure_device_stores(struct place place);
void measure_cpu_cache(struct place place, bool ordinary_stores);

/* Here the place is a devdax, or a file that is already allocated. Nothing is synced, flushed or put back. */
void stream_in(struct place place, size_t length, const char *source);
void copy_out(struct place place, size_t length, const char *destination);

/* Physical addresses. The end is not part of the range. */
struct address_range {
  uint64_t start;
  uint64_t end;
};

/* Takes `length` bytes of the process's own memory from a NUMA node, and counts the pages that lie in the ranges. */
void measure_ram(int node, size_t length, const struct address_range *ranges, int range_count);
