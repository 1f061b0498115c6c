#include "load_plan.h"

#include <ctype.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "numa.h"

#define LARGEST_NUMBER ((size_t)1 << 46)

/* Reads a number and the character that must follow it. */
static bool take_number(const char **text, char follower, size_t *number) {
  if (!isdigit((unsigned char)**text))
    return false;
  char *end;
  errno = 0;
  *number = strtoull(*text, &end, 10);
  *text = end + 1;
  return !errno && *end == follower && *number <= LARGEST_NUMBER;
}

/* Reads a small number, or the word that stands for -1, and a comma. */
static bool take_index(const char **text, const char *word, size_t limit, int *index) {
  size_t number;
  if (!strncmp(*text, word, strlen(word))) {
    *text += strlen(word);
    *index = -1;
    return true;
  }
  if (!take_number(text, ',', &number) || number >= limit)
    return false;
  *index = (int)number;
  return true;
}

static const char *add_worker(struct load_plan *plan, const char *text) {
  if (plan->workers == LOAD_MAX_WORKERS)
    return "there are too many workers";
  struct load_slice *slice = &plan->slices[plan->workers++];
  if (take_index(&text, "any,", CPU_SETSIZE, &slice->cpu) && take_index(&text, "dram,", 1 << 20, &slice->descriptor) &&
      take_number(&text, ',', &slice->offset) && take_number(&text, '\0', &slice->length))
    return NULL;
  return "--worker takes CPU|any,DESCRIPTOR|dram,OFFSET,LENGTH";
}

static const char *set_pattern(struct load_plan *plan, const char *name) {
  static const char *const names[] = {[LOAD_SEQUENTIAL] = "sequential",
                                      [LOAD_RANDOM] = "random",
                                      [LOAD_GROW] = "grow",
                                      [LOAD_RING] = "ring",
                                      [LOAD_REFAULT] = "refault"};
  for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
    if (!strcmp(name, names[index])) {
      plan->pattern = (enum load_pattern)index;
      return NULL;
    }
  }
  return "--pattern takes sequential, random, grow, ring or refault";
}

static bool *flag_named(struct load_plan *plan, const char *name) {
  return !strcmp(name, "--once")          ? &plan->once
         : !strcmp(name, "--prefault")    ? &plan->prefault
         : !strcmp(name, "--small-pages") ? &plan->small_pages
         : !strcmp(name, "--map-sync")    ? &plan->map_sync
         : !strcmp(name, "--warm")        ? &plan->warm
                                          : NULL;
}

static size_t *number_named(struct load_plan *plan, const char *name) {
  return !strcmp(name, "--block")          ? &plan->block
         : !strcmp(name, "--align")        ? &plan->align
         : !strcmp(name, "--milliseconds") ? &plan->milliseconds
         : !strcmp(name, "--memory-node")  ? &plan->memory_node
         : !strcmp(name, "--sample-every") ? &plan->sample_every
                                           : NULL;
}

static const char *set_option(struct load_plan *plan, const char *name, const char *value) {
  size_t *number = number_named(plan, name);
  if (number)
    return take_number(&value, '\0', number) ? NULL : "a size, time or count is not a whole number";
  if (!strcmp(name, "--worker"))
    return add_worker(plan, value);
  if (!strcmp(name, "--pattern"))
    return set_pattern(plan, value);
  if (strcmp(name, "--method"))
    return "an option is unknown";
  plan->method = load_method_named(value);
  return plan->method ? NULL : "the method is unknown, or this CPU lacks it";
}

static const char *check_slice(const struct load_plan *plan, const struct load_slice *slice) {
  struct stat status;
  if (slice->offset % SMALL_PAGE || slice->length % SMALL_PAGE || slice->length < plan->block)
    return "a worker needs whole pages, and at least one block";
  if (plan->pattern == LOAD_RING && slice->length < SMALL_PAGE + 2 * plan->block)
    return "a ring needs a page and two blocks";
  if (slice->descriptor == LOAD_DRAM)
    return plan->method->needs_file || plan->pattern == LOAD_GROW ? "this load needs a file" : NULL;
  if (fstat(slice->descriptor, &status))
    return "a worker's descriptor is not open";
  if (S_ISCHR(status.st_mode) && !plan->method->needs_file && plan->pattern != LOAD_GROW)
    return NULL;
  /* A file with a name may be somebody's data. */
  if (!S_ISREG(status.st_mode) || status.st_nlink)
    return "a worker needs a file without a name, or a devdax to map";
  if (plan->pattern == LOAD_GROW)
    return status.st_size || slice->offset ? "a file to grow must start empty" : NULL;
  return (size_t)status.st_size < slice->offset + slice->length ? "a worker's file is too short" : NULL;
}

static const char *check(const struct load_plan *plan) {
  if (!plan->method || !plan->workers || !plan->milliseconds)
    return "--method, --worker and --milliseconds are required";
  if (!plan->block || plan->block % CACHE_LINE)
    return "--block must be a multiple of 64";
  if (plan->align < SMALL_PAGE || plan->align & (plan->align - 1))
    return "--align must be a power of two, and at least a page";
  if (plan->memory_node != LOAD_OWN_NODE && plan->memory_node >= MOST_NUMA_NODES)
    return "--memory-node is too large";
  if (plan->pattern == LOAD_RING && (plan->workers != 2 || plan->method->needs_file || !plan->method->writes))
    return "a ring needs two workers, and a method that stores";
  if (plan->pattern == LOAD_GROW && !plan->method->writes)
    return "growing a file needs a method that writes";
  if (plan->pattern == LOAD_REFAULT && !plan->method->maps)
    return "faulting again needs a method that maps";
  const char *problem = NULL;
  for (size_t index = 0; index < plan->workers && !problem; index++)
    problem = check_slice(plan, &plan->slices[index]);
  return problem;
}

const char *load_plan_parse(struct load_plan *plan, int argc, char **argv) {
  *plan = (struct load_plan){.align = HUGE_PAGE, .memory_node = LOAD_OWN_NODE};
  for (int index = 1; index < argc; index++) {
    bool *flag = flag_named(plan, argv[index]);
    if (flag) {
      *flag = true;
      continue;
    }
    if (index + 1 == argc)
      return "the last option is unknown, or lacks its value";
    const char *problem = set_option(plan, argv[index], argv[index + 1]);
    if (problem)
      return problem;
    index++;
  }
  return check(plan);
}
