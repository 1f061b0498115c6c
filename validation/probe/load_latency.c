#include "load_latency.h"

enum { STEPS = 1 << LOAD_STEP_BITS };

uint64_t load_timing_cost(void) {
  uint64_t least = UINT64_MAX;
  for (int attempt = 0; attempt < 1000; attempt++) {
    uint64_t before = load_ticks();
    uint64_t cost = load_ticks() - before;
    least = cost < least ? cost : least;
  }
  return least;
}

void load_latencies_add(struct load_latencies *latencies, uint64_t ticks) {
  unsigned shift = ticks < STEPS ? 0 : (unsigned)(63 - __builtin_clzll(ticks) - LOAD_STEP_BITS);
  latencies->buckets[shift * STEPS + (ticks >> shift)]++;
  latencies->samples++;
  latencies->sum += ticks;
}

void load_latencies_merge(struct load_latencies *total, const struct load_latencies *part) {
  total->samples += part->samples;
  total->sum += part->sum;
  for (unsigned bucket = 0; bucket < LOAD_BUCKETS; bucket++)
    total->buckets[bucket] += part->buckets[bucket];
}

static double middle_of(unsigned bucket) {
  unsigned shift = bucket < STEPS ? 0 : bucket / STEPS - 1;
  double width = (double)(UINT64_C(1) << shift);
  return (bucket - shift * STEPS) * width + (width - 1) / 2;
}

double load_latencies_percentile(const struct load_latencies *latencies, double percent) {
  uint64_t seen = 0;
  for (unsigned bucket = 0; bucket < LOAD_BUCKETS; bucket++) {
    seen += latencies->buckets[bucket];
    if (seen && (double)seen * 100 >= (double)latencies->samples * percent)
      return middle_of(bucket);
  }
  return 0;
}
