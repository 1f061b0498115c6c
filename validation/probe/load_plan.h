/* What one run of the load generator is asked to do. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "load_methods.h"
#include "mapping.h"

enum { LOAD_MAX_WORKERS = 1024 };
enum { LOAD_ANY_CPU = -1, LOAD_DRAM = -1 };

#define LOAD_OWN_NODE ((size_t)-1)

enum load_pattern { LOAD_SEQUENTIAL, LOAD_RANDOM, LOAD_GROW, LOAD_RING, LOAD_REFAULT };

/* One thread, and the part of a file, a devdax or DRAM that is its own. */
struct load_slice {
  int cpu;
  int descriptor;
  size_t offset;
  size_t length;
};

struct load_plan {
  const struct load_method *method;
  enum load_pattern pattern;
  size_t block;
  size_t align;        /* of a mapping's address */
  size_t milliseconds; /* the time limit */
  size_t memory_node;  /* the NUMA node that a slice of DRAM must lie on, or LOAD_OWN_NODE */
  size_t sample_every; /* time one operation in this many; 0 times none */
  bool once;           /* stop after one pass */
  bool prefault;
  bool small_pages;
  bool map_sync;
  bool warm; /* load a block before timing it */
  size_t workers;
  struct load_slice slices[LOAD_MAX_WORKERS];
};

/* Returns NULL, or what is wrong with the arguments. */
const char *load_plan_parse(struct load_plan *plan, int argc, char **argv);
