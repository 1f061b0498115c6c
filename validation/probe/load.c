#include "load.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "load_worker.h"

enum { MEASURED = 0, COULD_NOT = 1, WRONG_USAGE = 2 };

static const char usage[] =
    "usage: load --method NAME --block BYTES --milliseconds N --worker CPU|any,DESCRIPTOR|dram,OFFSET,LENGTH ...\n"
    "            [--pattern sequential|random|grow|ring|refault] [--once] [--prefault] [--map-sync] [--small-pages]\n"
    "            [--align BYTES] [--sample-every N] [--warm] [--memory-node N]\n"
    "       load methods\n"
    "       load tether COMMAND...\n";

static int report_failure(const char *step, int number) {
  fprintf(stderr, "%s failed: %s\n", step, strerror(number));
  return COULD_NOT;
}

static void print_latencies(const struct load_latencies *latencies, double tick_ns) {
  printf(", \"samples\": %" PRIu64 ", \"mean_ns\": %.1f, \"p50_ns\": %.1f, \"p99_ns\": %.1f, \"p999_ns\": %.1f",
         latencies->samples, (double)latencies->sum / (double)latencies->samples * tick_ns,
         load_latencies_percentile(latencies, 50) * tick_ns, load_latencies_percentile(latencies, 99) * tick_ns,
         load_latencies_percentile(latencies, 99.9) * tick_ns);
}

/* Adds the other workers' figures to the first's. */
static int report(const struct load_plan *plan, struct load_worker *workers, double tick_ns) {
  struct load_worker *total = workers;
  for (const struct load_worker *worker = workers; worker < workers + plan->workers; worker++) {
    if (worker->failed_step)
      return report_failure(worker->failed_step, worker->failure);
    if (worker == total)
      continue;
    total->operations += worker->operations;
    total->faults += worker->faults;
    total->user_seconds += worker->user_seconds;
    total->system_seconds += worker->system_seconds;
    total->started = worker->started < total->started ? worker->started : total->started;
    total->ended = worker->ended > total->ended ? worker->ended : total->ended;
    load_latencies_merge(&total->latencies, &worker->latencies);
  }
  printf("{\"method\": \"%s\", \"operations\": %" PRIu64 ", \"seconds\": %.9f, \"faults\": %" PRIu64
         ", \"user_seconds\": %.6f, \"system_seconds\": %.6f",
         plan->method->name, total->operations, total->ended - total->started, total->faults, total->user_seconds,
         total->system_seconds);
  if (total->latencies.samples)
    print_latencies(&total->latencies, tick_ns);
  puts("}");
  return MEASURED;
}

static void join_within(struct load_run *run, struct load_worker *workers) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  long nanoseconds = deadline.tv_nsec + (long)(run->plan->milliseconds % 1000) * 1000000;
  deadline.tv_sec += (time_t)(run->plan->milliseconds / 1000) + nanoseconds / 1000000000;
  deadline.tv_nsec = nanoseconds % 1000000000;
  for (size_t index = 0; index < run->plan->workers; index++) {
    if (pthread_timedjoin_np(workers[index].thread, NULL, &deadline)) {
      run->stop = true;
      pthread_join(workers[index].thread, NULL);
    }
  }
}

static int generate(const struct load_plan *plan) {
  struct load_worker *workers = calloc(plan->workers, sizeof *workers);
  if (!workers)
    return report_failure("allocating the workers", errno);
  struct load_run run = {.plan = plan, .ring = &workers[0].place};
  pthread_barrier_init(&run.ready, NULL, (unsigned)plan->workers + 1);
  double began = load_now();
  uint64_t first_tick = load_ticks();
  for (size_t index = 0; index < plan->workers; index++) {
    workers[index].run = &run;
    workers[index].index = index;
    int failure = pthread_create(&workers[index].thread, NULL, load_work, &workers[index]);
    if (failure) /* The threads already started wait for this one, so they can't be joined. */
      exit(report_failure("starting a thread", failure));
  }
  pthread_barrier_wait(&run.ready);
  if (!run.stop)
    pthread_barrier_wait(&run.ready);
  join_within(&run, workers);
  int status = report(plan, workers, (load_now() - began) * 1e9 / (double)(load_ticks() - first_tick));
  for (size_t index = 0; index < plan->workers; index++)
    load_release(&workers[index]);
  pthread_barrier_destroy(&run.ready);
  free(workers);
  return status;
}

int load_main(int argc, char **argv) {
  static struct load_plan plan;
  /* A load that outlived its caller would keep the scratch files. `tether` gives fio the same fate. */
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (argc > 2 && !strcmp(argv[1], "tether")) {
    execvp(argv[2], argv + 2);
    return report_failure(argv[2], errno);
  }
  if (argc == 2 && !strcmp(argv[1], "methods")) {
    load_methods_print();
    return MEASURED;
  }
  const char *problem = load_plan_parse(&plan, argc, argv);
  if (problem) {
    fprintf(stderr, "%s\n%s", problem, usage);
    return WRONG_USAGE;
  }
  return generate(&plan);
}
