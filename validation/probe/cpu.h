/* What this CPU can do, asked at run time so that one static binary serves every node. */
#pragma once

#include <stdbool.h>

enum { CACHE_LINE = 64, CPU_MODEL_SIZE = 49 };

/* Both are ordered from the oldest instruction to the best. */
enum store_width { STORE_SSE2, STORE_AVX, STORE_AVX512, STORE_WIDTHS };
enum flush_kind { FLUSH_CLFLUSH, FLUSH_CLFLUSHOPT, FLUSH_CLWB, FLUSH_KINDS };

/* These run CPUID, which traps in a virtual machine: keep them out of timed code. */
bool cpu_has_store(enum store_width width);
bool cpu_has_flush(enum flush_kind kind);
enum store_width cpu_widest_store(void);
enum flush_kind cpu_best_flush(void);
/* The best flush that also removes the line from the cache, which clwb need not do. */
enum flush_kind cpu_evicting_flush(void);
/* Instructions are interpreted, so there is no cache to observe. False under hardware virtualisation. */
bool cpu_is_emulated(void);
void cpu_model(char model[CPU_MODEL_SIZE]);

const char *store_name(enum store_width width); /* sse2, avx, avx512 */
const char *flush_name(enum flush_kind kind);   /* clflush, clflushopt, clwb */
