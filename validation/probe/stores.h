/* Streaming stores and cache flushes. Destinations and lengths are whole cache lines, and nothing here fences. */
#pragma once

#include <stddef.h>

#include "cpu.h"

typedef void copy_function(void *destination, const void *source, size_t length);
typedef void flush_function(void *start, size_t length);

/* Ask cpu.h first: an instruction that the CPU lacks raises SIGILL. */
copy_function *streaming_copy(enum store_width width);
flush_function *line_flusher(enum flush_kind kind);

/* Stores that stay in the cache, at any length; memcpy turns to streaming ones when it sees fit. */
void ordinary_copy(void *destination, const void *source, size_t length);

static inline void store_fence(void) { __asm__ volatile("sfence" ::: "memory"); }
