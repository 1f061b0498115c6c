#include "load_worker.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#include "numa.h"

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

double load_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool fail(struct load_worker *worker, const char *step) {
  worker->failed_step = step;
  worker->failure = errno;
  worker->run->stop = true;
  return false;
}

static bool stopped(struct load_run *run) { return atomic_load_explicit(&run->stop, memory_order_relaxed); }

static uint64_t next_random(uint64_t *state) {
  uint64_t mixed = *state += GOLDEN_RATIO;
  mixed = (mixed ^ mixed >> 32) * GOLDEN_RATIO;
  return (mixed ^ mixed >> 29) * GOLDEN_RATIO;
}

/* Maps at `skew` bytes past a multiple of `align`. Returns NULL if it can't. */
static char *map_at(size_t align, size_t skew, size_t length, int flags, int descriptor, size_t offset) {
  size_t reserved = length + align + skew;
  char *room = mmap(NULL, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED)
    return NULL;
  size_t before = (align - (uintptr_t)room % align) % align + skew;
  if (mmap(room + before, length, PROT_READ | PROT_WRITE, flags | MAP_FIXED, descriptor, (off_t)offset) == MAP_FAILED)
    return NULL;
  if (before)
    munmap(room, before);
  munmap(room + before + length, reserved - before - length);
  return room + before;
}

static size_t whole(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

static char *map_dram(size_t length) {
  char *mapping = map_at(HUGE_PAGE, 0, length, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping)
    madvise(mapping, length, MADV_HUGEPAGE);
  return mapping;
}

static bool map_slice(struct load_worker *worker, size_t length) {
  const struct load_plan *plan = worker->run->plan;
  struct load_place *place = &worker->place;
  /* The kernel uses a huge page only where the address and the media are aligned alike. */
  size_t skew = plan->small_pages ? SMALL_PAGE : 0;
  int flags = plan->map_sync ? MAP_SHARED_VALIDATE | MAP_SYNC : MAP_SHARED;
  worker->mapped = whole(length, SMALL_PAGE);
  place->mapping = place->descriptor == LOAD_DRAM
                       ? map_dram(worker->mapped)
                       : map_at(plan->align, skew, worker->mapped, flags, place->descriptor, place->offset);
  return place->mapping || fail(worker, plan->map_sync ? "mapping with MAP_SYNC" : "mapping");
}

static void unmap_slice(struct load_worker *worker) {
  if (worker->place.mapping)
    munmap(worker->place.mapping, worker->mapped);
  worker->place.mapping = NULL;
}

static void prefault(const struct load_worker *worker) {
  /* DRAM that was only ever read is one shared page of zeros. */
  bool writes = worker->run->plan->method->writes || worker->place.descriptor == LOAD_DRAM;
  volatile char *bytes = worker->place.mapping;
  for (size_t position = 0; position < worker->mapped; position += SMALL_PAGE) {
    if (writes)
      bytes[position] = 1;
    else
      (void)bytes[position];
  }
}

/* A figure for one NUMA node must not come from the memory of another. */
static bool prefault_on_node(struct load_worker *worker, int node) {
  if (!prefer_numa_node(worker->place.mapping, worker->mapped, node))
    return fail(worker, "binding memory to the NUMA node");
  prefault(worker);
  long found = gather_on_numa_node(worker->place.mapping, worker->mapped, node);
  if (found == (long)(worker->mapped / SMALL_PAGE))
    return true;
  if (found >= 0)
    errno = ENOMEM;
  return fail(worker, "placing every page on the NUMA node");
}

static size_t buffer_size(const struct load_plan *plan) { return whole(plan->block, HUGE_PAGE); }

static bool pin(int cpu) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(cpu, &only);
  return !sched_setaffinity(0, sizeof only, &only);
}

/* Pinning comes first, so that the buffer and any DRAM are taken from the thread's own node. */
static bool prepare(struct load_worker *worker) {
  const struct load_plan *plan = worker->run->plan;
  const struct load_slice *slice = &plan->slices[worker->index];
  if (slice->cpu != LOAD_ANY_CPU && !pin(slice->cpu))
    return fail(worker, "pinning");
  if (!(worker->buffer = map_dram(buffer_size(plan))))
    return fail(worker, "allocating a buffer");
  uint64_t state = worker->index;
  for (size_t word = 0; word < plan->block / sizeof state; word++)
    ((uint64_t *)worker->buffer)[word] = next_random(&state);
  worker->timing_cost = plan->sample_every ? load_timing_cost() : 0;
  worker->place = (struct load_place){.descriptor = slice->descriptor,
                                      .offset = slice->offset,
                                      .stream = streaming_copy(plan->method->width),
                                      .flush = line_flusher(plan->method->flush)};
  if (!plan->method->maps || plan->pattern == LOAD_GROW || (plan->pattern == LOAD_RING && worker->index))
    return true;
  if (!map_slice(worker, slice->length))
    return false;
  if (slice->descriptor == LOAD_DRAM && plan->memory_node != LOAD_OWN_NODE)
    return prefault_on_node(worker, (int)plan->memory_node);
  if (plan->prefault || slice->descriptor == LOAD_DRAM)
    prefault(worker);
  return true;
}

static void record(struct load_worker *worker, uint64_t since) {
  uint64_t ticks = load_ticks() - since;
  load_latencies_add(&worker->latencies, ticks > worker->timing_cost ? ticks - worker->timing_cost : 1);
}

static bool move_timed(struct load_worker *worker, size_t position) {
  const struct load_plan *plan = worker->run->plan;
  for (size_t done = 0; plan->warm && plan->method->maps && done < plan->block; done += CACHE_LINE)
    (void)((volatile char *)worker->place.mapping)[position + done];
  uint64_t before = load_ticks();
  bool moved = plan->method->move(&worker->place, position, worker->buffer, plan->block);
  record(worker, before);
  return moved;
}

/* The loop keeps its state in registers: the fence after each block would wait for a store to memory too. */
static void sweep(struct load_worker *worker) {
  struct load_run *run = worker->run;
  const struct load_plan *plan = run->plan;
  load_move *move = plan->method->move;
  const size_t block = plan->block, blocks = plan->slices[worker->index].length / block;
  const uint64_t limit = plan->once || plan->pattern == LOAD_REFAULT ? blocks : UINT64_MAX;
  uint64_t done = 0, next_sample = plan->sample_every ? 0 : UINT64_MAX;
  uint64_t cursor = plan->pattern == LOAD_RANDOM ? __rdtsc() << 10 ^ worker->index : 0;
  do {
    size_t position;
    if (plan->pattern == LOAD_RANDOM) {
      position = (size_t)((__uint128_t)next_random(&cursor) * blocks >> 64) * block;
    } else {
      position = cursor * block;
      cursor = cursor + 1 == blocks ? 0 : cursor + 1;
    }
    bool timed = done == next_sample;
    next_sample += timed ? plan->sample_every : 0;
    if (!(timed ? move_timed(worker, position) : move(&worker->place, position, worker->buffer, block))) {
      fail(worker, plan->method->name);
      return;
    }
  } while (++done < limit && !stopped(run));
  worker->operations += done;
}

/* Each pass starts with empty page tables, so the share of time in faults doesn't depend on how long the load runs. */
static void refault(struct load_worker *worker) {
  do {
    sweep(worker);
    if (madvise(worker->place.mapping, worker->mapped, MADV_DONTNEED))
      fail(worker, "emptying the page tables");
  } while (!stopped(worker->run));
}

static bool extend(struct load_worker *worker, size_t position) {
  size_t block = worker->run->plan->block;
  unmap_slice(worker);
  /* Allocated, not just lengthened: on a full filesystem, a store into a hole raises SIGBUS. */
  errno = posix_fallocate(worker->place.descriptor, (off_t)position, (off_t)block);
  return errno ? fail(worker, "growing the file") : map_slice(worker, position + block);
}

static void grow(struct load_worker *worker) {
  const struct load_plan *plan = worker->run->plan;
  do {
    size_t position = worker->operations * plan->block;
    uint64_t before = load_ticks();
    if (plan->method->maps && !extend(worker, position))
      return;
    if (!plan->method->move(&worker->place, position, worker->buffer, plan->block)) {
      fail(worker, plan->method->name);
      return;
    }
    if (plan->sample_every)
      record(worker, before);
  } while (++worker->operations < plan->slices[worker->index].length / plan->block && !stopped(worker->run));
}

/* The ring's first page holds the count of entries written and, in another unit of the media, of entries read. */
enum { RING_WRITTEN = 0, RING_READ = SMALL_PAGE / 2, RING_ENTRIES = SMALL_PAGE };

static size_t ring_slots(const struct load_plan *plan) { return (plan->slices[0].length - RING_ENTRIES) / plan->block; }

static void persist_count(struct load_run *run, size_t position, uint64_t count) {
  _Alignas(CACHE_LINE) uint64_t line[CACHE_LINE / sizeof count] = {count};
  run->plan->method->move(run->ring, position, (char *)line, sizeof line);
}

/* Yields now and then, for the two ends may have to share one CPU. */
static bool await(struct load_run *run, atomic_uint_fast64_t *counter, uint64_t wanted) {
  for (unsigned spins = 1; atomic_load_explicit(counter, memory_order_acquire) < wanted; spins++) {
    if (stopped(run))
      return false;
    if (spins % 256 == 0)
      sched_yield();
  }
  return true;
}

static void produce(struct load_worker *worker) {
  struct load_run *run = worker->run;
  const size_t block = run->plan->block, slots = ring_slots(run->plan);
  for (uint64_t entry = 0; !stopped(run) && (entry < slots || await(run, &run->consumed, entry - slots + 1)); entry++) {
    memcpy(worker->buffer, &entry, sizeof entry);
    run->plan->method->move(run->ring, RING_ENTRIES + entry % slots * block, worker->buffer, block);
    persist_count(run, RING_WRITTEN, entry + 1);
    atomic_store_explicit(&run->produced, entry + 1, memory_order_release);
  }
}

/* Only the consumer counts, so an operation is an entry that went all the way through. */
static void consume(struct load_worker *worker) {
  struct load_run *run = worker->run;
  const size_t block = run->plan->block, slots = ring_slots(run->plan);
  for (uint64_t entry = 0; await(run, &run->produced, entry + 1); entry++) {
    memcpy(worker->buffer, run->ring->mapping + RING_ENTRIES + entry % slots * block, block);
    if (memcmp(worker->buffer, &entry, sizeof entry)) {
      errno = EIO;
      fail(worker, "reading an entry back from the ring");
      return;
    }
    persist_count(run, RING_READ, entry + 1);
    atomic_store_explicit(&run->consumed, entry + 1, memory_order_release);
    worker->operations = entry + 1;
  }
}

static double seconds_between(struct timeval before, struct timeval after) {
  return (double)(after.tv_sec - before.tv_sec) + (double)(after.tv_usec - before.tv_usec) / 1e6;
}

void *load_work(void *argument) {
  struct load_worker *worker = argument;
  struct load_run *run = worker->run;
  struct rusage before, after;
  prepare(worker);
  pthread_barrier_wait(&run->ready);
  if (stopped(run))
    return NULL;
  /* A second meeting, so that the time limit starts only after every thread has looked at `stop`. */
  pthread_barrier_wait(&run->ready);
  getrusage(RUSAGE_THREAD, &before);
  worker->started = load_now();
  if (run->plan->pattern == LOAD_RING)
    (worker->index ? consume : produce)(worker);
  else if (run->plan->pattern == LOAD_REFAULT)
    refault(worker);
  else
    (run->plan->pattern == LOAD_GROW ? grow : sweep)(worker);
  worker->ended = load_now();
  getrusage(RUSAGE_THREAD, &after);
  worker->faults = (uint64_t)(after.ru_minflt - before.ru_minflt + after.ru_majflt - before.ru_majflt);
  worker->user_seconds = seconds_between(before.ru_utime, after.ru_utime);
  worker->system_seconds = seconds_between(before.ru_stime, after.ru_stime);
  return NULL;
}

void load_release(struct load_worker *worker) {
  unmap_slice(worker);
  if (worker->buffer)
    munmap(worker->buffer, buffer_size(worker->run->plan));
}
