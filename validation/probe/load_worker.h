/* One pinned thread of a load. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "load_latency.h"
#include "load_plan.h"

/* What the threads share. The ring's counters have lines of their own, so that they don't slow each other. */
struct load_run {
  const struct load_plan *plan;
  pthread_barrier_t ready;
  atomic_bool stop;
  _Alignas(2 * CACHE_LINE) atomic_uint_fast64_t produced;
  _Alignas(2 * CACHE_LINE) atomic_uint_fast64_t consumed;
  _Alignas(2 * CACHE_LINE) const struct load_place *ring;
};

struct load_worker {
  struct load_run *run;
  size_t index;
  pthread_t thread;
  struct load_place place;
  size_t mapped;
  char *buffer;
  uint64_t timing_cost;

  const char *failed_step; /* NULL while all is well */
  int failure;             /* errno */
  uint64_t operations;
  uint64_t faults;
  double started, ended, user_seconds, system_seconds;
  struct load_latencies latencies;
};

double load_now(void);

/* A thread's entry: prepares, waits at the run's barrier, and works until it is done or stopped. */
void *load_work(void *worker);

/* Frees what load_work took. Only once every thread has ended, because a ring is shared. */
void load_release(struct load_worker *worker);
