/* Latencies in time-stamp counter ticks, kept in buckets that are at most 1/64 of their value wide. */
#pragma once

#include <stdint.h>
#include <x86intrin.h>

enum { LOAD_STEP_BITS = 6, LOAD_BUCKETS = (64 - LOAD_STEP_BITS + 1) << LOAD_STEP_BITS };

struct load_latencies {
  uint64_t samples;
  uint64_t sum;
  uint64_t buckets[LOAD_BUCKETS];
};

/* The counter, once every earlier load, store and flush is done and before anything later begins. */
static inline uint64_t load_ticks(void) {
  _mm_mfence();
  _mm_lfence();
  uint64_t ticks = __rdtsc();
  _mm_lfence();
  return ticks;
}

/* What timing nothing takes. */
uint64_t load_timing_cost(void);

void load_latencies_add(struct load_latencies *latencies, uint64_t ticks);
void load_latencies_merge(struct load_latencies *total, const struct load_latencies *part);
double load_latencies_percentile(const struct load_latencies *latencies, double percent);
