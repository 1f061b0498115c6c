/* How many faults does it take to touch every page of a mapping? */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "mapping.h"
#include "measure.h"
#include "report.h"

/* A unit is touched in 512 places, so small pages cost 512 faults. A few stray ones come from NUMA balancing. */
enum { TOUCHES = HUGE_PAGE / SMALL_PAGE, STRAY_FAULTS = 15 };

static long faults_so_far(void) {
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

static long touch(volatile char *unit, size_t length, bool write) {
  size_t step = length > HUGE_PAGE ? length / TOUCHES : SMALL_PAGE;
  long before = faults_so_far();
  for (size_t offset = 0; offset < length; offset += step) {
    if (write)
      unit[offset] = 1;
    else
      (void)unit[offset];
  }
  return faults_so_far() - before;
}

static bool lies_on_one_huge_page(int file, uint64_t offset) {
  int64_t first = device_offset(file, offset), last = device_offset(file, offset + HUGE_PAGE - SMALL_PAGE);
  return first >= 0 && first % HUGE_PAGE == 0 && last - first == HUGE_PAGE - SMALL_PAGE;
}

void measure_faults(struct place place, size_t length) {
  bool is_file = !place.device_align;
  size_t unit = is_file ? HUGE_PAGE : place.device_align;
  int file = is_file ? open_scratch(place.path, length, 0) : open_device(place.path, O_RDONLY);
  struct mapping mapping = map_shared(file, length, unit, is_file ? PROT_READ | PROT_WRITE : PROT_READ);
  long faults = 0, units = 0, whole = 0, aligned = 0;

  touch(allocate_pages(SMALL_PAGE), SMALL_PAGE, is_file); /* faults in the probe's own code */
  for (size_t offset = 0; offset + unit <= length; offset += unit, units++) {
    long taken = touch(mapping.start + offset, unit, is_file);
    faults += taken;
    /* No fault at all means that a neighbour's was spread, as the page cache does, or that none are counted. */
    whole += taken >= 1 && taken <= 1 + STRAY_FAULTS;
    aligned += is_file && lies_on_one_huge_page(file, offset);
  }
  report_flag("map_sync", mapping.synchronous);
  report_integer("bytes", (long long)length);
  report_integer("faults", faults);
  report_integer("unit_bytes", (long long)unit);
  report_integer("units", units);
  report_integer("whole_units", whole);
  if (is_file)
    report_integer("aligned_units", aligned);
}
