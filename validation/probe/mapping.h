/* Scratch files and their mappings. Whatever fails here ends the probe through report_failure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SMALL_PAGE = 4096, HUGE_PAGE = 2 << 20 };

struct mapping {
  char *start;
  size_t length;
  bool synchronous; /* the kernel accepted MAP_SYNC */
};

/* An allocated file that never has a name, and so vanishes however the probe ends. */
int open_scratch(const char *directory, size_t length, int extra_flags);
int open_device(const char *path, int flags);

/* A shared mapping of the file's start, at an aligned address, with MAP_SYNC where that is accepted. */
struct mapping map_shared(int file, size_t length, size_t align, int protection);
void unmap(struct mapping mapping);

/* Page-aligned private memory, as O_DIRECT needs. It lasts as long as the probe. */
char *allocate_pages(size_t length);
/* Different on every run, so that what an earlier run left on the media can't match. */
void fill_random(char *buffer, size_t length);

/* Where a byte of the file lies on its block device, without syncing the file; -1 if it has no place yet. */
int64_t device_offset(int file, uint64_t offset);
