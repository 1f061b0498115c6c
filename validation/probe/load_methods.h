/* The ways to move one block between a thread's buffer and the media. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "stores.h"

/* Where a thread's slice is: at `mapping` in memory, and at `offset` in its file. And what stores to it. */
struct load_place {
  char *mapping;
  int descriptor;
  size_t offset;
  copy_function *stream;
  flush_function *flush;
};

/* Moves `size` bytes, a multiple of 64, at `position` in the slice. Returns false, with errno set, if it can't. */
typedef bool load_move(const struct load_place *place, size_t position, char *buffer, size_t size);

struct load_method {
  const char *name;
  load_move *move;
  enum store_width width;
  enum flush_kind flush;
  bool writes;
  bool maps;
  bool needs_file;
};

/* NULL unless this CPU can run it. "stream" and "flush" name the best of their kinds. */
const struct load_method *load_method_named(const char *name);

void load_methods_print(void);
