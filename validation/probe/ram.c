/* Do pages that are bound to a NUMA node land there, in the device's own addresses, and hold their contents? */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "mapping.h"
#include "measure.h"
#include "numa.h"
#include "report.h"
#include "stores.h"

enum { PAGE_WORDS = SMALL_PAGE / sizeof(uint64_t) };

/* In an entry of /proc/self/pagemap. */
#define IS_PRESENT (UINT64_C(1) << 63)
#define FRAME_NUMBER ((UINT64_C(1) << 55) - 1)

/* If the whole machine runs out of memory meanwhile, the kernel ends the probe rather than an application. */
static void offer_to_oom_killer(void) {
  int file = open("/proc/self/oom_score_adj", O_WRONLY);
  if (file < 0 || write(file, "1000", 4) < 0)
    report_failure("offer itself to the OOM killer");
  close(file);
}

/* No two words are equal, so two addresses that lead to the same cell are noticed. */
static uint64_t word_at(size_t index, uint64_t seed) { return (seed + index) * UINT64_C(0x9e3779b97f4a7c15); }

static void store_words(uint64_t *words, size_t length, uint64_t seed) {
  for (size_t index = 0; index < length / sizeof *words; index++)
    words[index] = word_at(index, seed);
}

static long count_wrong_pages(const volatile uint64_t *words, size_t length, uint64_t seed) {
  long wrong = 0;
  for (size_t first = 0; first < length / sizeof *words; first += PAGE_WORDS) {
    uint64_t difference = 0;
    for (size_t index = first; index < first + PAGE_WORDS; index++)
      difference |= words[index] ^ word_at(index, seed);
    wrong += difference != 0;
  }
  return wrong;
}

/* Linux shows physical addresses only to root. Others see 0, which is never a process's page. */
static uint64_t physical_address(int pagemap, const char *page) {
  uint64_t entry;
  errno = ENODATA;
  if (pread(pagemap, &entry, sizeof entry, (off_t)((uintptr_t)page / SMALL_PAGE * sizeof entry)) != sizeof entry)
    report_failure("read /proc/self/pagemap");
  return entry & IS_PRESENT ? (entry & FRAME_NUMBER) * SMALL_PAGE : 0;
}

static void report_addresses(const char *start, size_t length, const struct address_range *ranges, int range_count) {
  int pagemap = open("/proc/self/pagemap", O_RDONLY);
  if (pagemap < 0)
    report_failure("read /proc/self/pagemap");
  long known = 0, in_ranges = 0;
  for (size_t offset = 0; offset < length; offset += SMALL_PAGE) {
    uint64_t address = physical_address(pagemap, start + offset);
    known += address != 0;
    for (int index = 0; index < range_count; index++)
      in_ranges += address && ranges[index].start <= address && address < ranges[index].end;
  }
  report_integer("pages_with_address", known);
  report_integer("pages_in_device", in_ranges);
}

void measure_ram(int node, size_t length, const struct address_range *ranges, int range_count) {
  offer_to_oom_killer();
  char *start = allocate_pages(length);
  if (!prefer_numa_node(start, length, node))
    report_failure("bind memory to the NUMA node");
  uint64_t seed;
  fill_random((char *)&seed, sizeof seed);
  store_words((uint64_t *)start, length, seed);
  long on_node = gather_on_numa_node(start, length, node);
  if (on_node < 0)
    report_failure("move pages to the NUMA node");
  report_integer("pages", (long long)(length / SMALL_PAGE));
  report_integer("pages_on_node", on_node);
  report_addresses(start, length, ranges, range_count);

  /* Out of the CPU's cache, so that the memory itself answers. */
  line_flusher(cpu_evicting_flush())(start, length);
  __asm__ volatile("mfence" ::: "memory");
  report_integer("wrong_pages", count_wrong_pages((uint64_t *)start, length, seed));
}
