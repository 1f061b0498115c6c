/* The baseline for the probe's streaming writes: libpmem's fenced non-temporal copy, in a loop that does nothing else.
 *
 * usage: pmem_memcpy_loop BLOCK MILLISECONDS LENGTH CPU DESCRIPTOR [CPU DESCRIPTOR]...
 * Prints bytes a second. */
#include <libpmem.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, MOST_THREADS = 64 };

struct thread {
  pthread_t id;
  int cpu, descriptor;
  double bytes, started, ended;
};

static size_t block, length;
static pthread_barrier_t ready;
static atomic_bool stop;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *write_until_stopped(void *argument) {
  struct thread *thread = argument;
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(thread->cpu, &only);
  int unpinned = sched_setaffinity(0, sizeof only, &only);
  char *mapping = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, thread->descriptor, 0);
  char *source = aligned_alloc(HUGE_PAGE, HUGE_PAGE);
  if (unpinned || mapping == MAP_FAILED || !source) {
    perror("pmem_memcpy_loop");
    exit(1);
  }
  /* As the probe has it: the source on a huge page, and no faults left to take. */
  madvise(source, HUGE_PAGE, MADV_HUGEPAGE);
  for (size_t index = 0; index < block; index++)
    source[index] = (char)rand();
  memset(mapping, 1, length);
  const size_t size = block, end = length;
  size_t bytes = 0;
  pthread_barrier_wait(&ready);
  thread->started = now();
  for (size_t position = 0; !atomic_load_explicit(&stop, memory_order_relaxed); bytes += size) {
    pmem_memcpy(mapping + position, source, size, PMEM_F_MEM_NONTEMPORAL);
    position = position + size == end ? 0 : position + size;
  }
  thread->ended = now();
  thread->bytes = (double)bytes;
  return NULL;
}

int main(int argc, char **argv) {
  struct thread threads[MOST_THREADS];
  int count = (argc - 4) / 2;
  if (count < 1 || count > MOST_THREADS)
    return 2;
  block = strtoul(argv[1], NULL, 10);
  length = strtoul(argv[3], NULL, 10);
  if (!block || block > HUGE_PAGE || length % block)
    return 2;
  pthread_barrier_init(&ready, NULL, (unsigned)count + 1);
  for (int index = 0; index < count; index++) {
    threads[index] = (struct thread){.cpu = atoi(argv[4 + 2 * index]), .descriptor = atoi(argv[5 + 2 * index])};
    if (pthread_create(&threads[index].id, NULL, write_until_stopped, &threads[index]))
      return 1;
  }
  pthread_barrier_wait(&ready);
  usleep((useconds_t)atoi(argv[2]) * 1000);
  stop = 1;
  double bytes = 0, started = now(), ended = 0;
  for (const struct thread *thread = threads; thread < threads + count; thread++) {
    pthread_join(thread->id, NULL);
    bytes += thread->bytes;
    started = thread->started < started ? thread->started : started;
    ended = thread->ended > ended ? thread->ended : ended;
  }
  printf("%.0f\n", bytes / (ended - started));
  return 0;
}
