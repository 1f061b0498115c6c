/* Do streaming stores leave their lines out of the CPU's cache? Timed by chasing pointers through what was written. */
#include <fcntl.h>
#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "mapping.h"
#include "measure.h"
#include "report.h"
#include "stores.h"

enum { SPAN = 64 << 10, LINES = SPAN / CACHE_LINE, ROUNDS = 41 };

struct line {
  _Alignas(CACHE_LINE) uint32_t next;
};

struct method {
  const char *name;
  copy_function *copy;
  bool flush_afterwards;
  double nanoseconds[ROUNDS];
};

/* One random cycle through all lines (Sattolo's shuffle), which a prefetcher can't follow. */
static void link_lines(struct line *lines) {
  uint32_t random[LINES];
  fill_random((char *)random, sizeof random);
  for (uint32_t i = 0; i < LINES; i++)
    lines[i].next = i;
  for (uint32_t i = LINES - 1; i > 0; i--) {
    uint32_t other = random[i] % i, next = lines[i].next;
    lines[i].next = lines[other].next;
    lines[other].next = next;
  }
}

static double nanoseconds_a_line(const volatile struct line *lines) {
  struct timespec start, end;
  uint32_t at = 0;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int step = 0; step < LINES; step++)
    at = lines[at].next % LINES;
  _mm_lfence();
  clock_gettime(CLOCK_MONOTONIC, &end);
  return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / LINES;
}

static double time_round(const struct method *method, char *target, const struct line *chain, flush_function *evict) {
  evict(target, SPAN);
  _mm_mfence();
  method->copy(target, chain, SPAN);
  if (method->flush_afterwards)
    evict(target, SPAN);
  _mm_mfence();
  return nanoseconds_a_line((const struct line *)target);
}

static int ascending(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

/* The lower quartile: a busy machine only ever adds time. */
static void report_method(struct method *method) {
  char key[32];
  qsort(method->nanoseconds, ROUNDS, sizeof *method->nanoseconds, ascending);
  snprintf(key, sizeof key, "%s_ns", method->name);
  report_real(key, method->nanoseconds[ROUNDS / 4]);
}

void measure_cpu_cache(struct place place, bool ordinary_stores) {
  size_t length = place.device_align > HUGE_PAGE ? place.device_align : HUGE_PAGE;
  int file = place.device_align ? open_device(place.path, O_RDWR) : open_scratch(place.path, length, 0);
  char *target = map_shared(file, length, length, PROT_READ | PROT_WRITE).start;
  char *original = memcpy(allocate_pages(SPAN), target, SPAN);
  struct line *chain = (struct line *)allocate_pages(SPAN);
  flush_function *evict = line_flusher(cpu_evicting_flush());

  struct method methods[2 + STORE_WIDTHS] = {{.name = "cached", .copy = ordinary_copy},
                                             {.name = "flushed", .copy = ordinary_copy, .flush_afterwards = true}};
  int count = 2;
  for (enum store_width width = 0; width < STORE_WIDTHS; width++)
    if (cpu_has_store(width))
      methods[count++] =
          (struct method){.name = store_name(width), .copy = ordinary_stores ? ordinary_copy : streaming_copy(width)};

  /* Interleaved, so that a burst of noise hits every method alike. */
  link_lines(chain);
  for (int round = 0; round < ROUNDS; round++)
    for (int i = 0; i < count; i++)
      methods[i].nanoseconds[round] = time_round(&methods[i], target, chain, evict);
  streaming_copy(STORE_SSE2)(target, original, SPAN);
  store_fence();
  for (int i = 0; i < count; i++)
    report_method(&methods[i]);
}
