/* Does data pass through the page cache? */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mapping.h"
#include "measure.h"
#include "report.h"

#ifndef STATX_ATTR_DAX
#define STATX_ATTR_DAX 0x00200000
#endif

enum { LENGTH = HUGE_PAGE, PAGES = LENGTH / SMALL_PAGE };

/* Through a fresh mapping, since mincore also counts the DAX pages that a mapping has touched. */
static void report_cached_pages(int file, size_t align) {
  unsigned char resident[PAGES];
  struct mapping fresh = map_shared(file, align > LENGTH ? align : LENGTH, align, PROT_READ);
  if (mincore(fresh.start, LENGTH, resident) < 0)
    report_failure("count cached pages");
  int cached = 0;
  for (int page = 0; page < PAGES; page++)
    cached += resident[page] & 1;
  report_integer("pages", PAGES);
  report_integer("cached_pages", cached);
}

/* Left out where the kernel is too old to say. */
static void report_dax_attribute(int file) {
  struct statx status;
  if (statx(file, "", AT_EMPTY_PATH, 0, &status) == 0 &&
      (status.stx_attributes | status.stx_attributes_mask) & STATX_ATTR_DAX)
    report_flag("statx_dax", status.stx_attributes & STATX_ATTR_DAX);
}

void measure_page_cache(struct place place) {
  size_t align = place.device_align ? place.device_align : HUGE_PAGE;
  int file = place.device_align ? open_device(place.path, O_RDONLY) : open_scratch(place.path, LENGTH, 0);
  int protection = place.device_align ? PROT_READ : PROT_READ | PROT_WRITE;
  struct mapping mapping = map_shared(file, align > LENGTH ? align : LENGTH, align, protection);
  for (volatile char *byte = mapping.start; byte < mapping.start + LENGTH; byte += SMALL_PAGE) {
    if (place.device_align)
      (void)*byte;
    else
      *byte = 1;
  }
  unmap(mapping);
  report_dax_attribute(file);
  report_flag("map_sync", mapping.synchronous);
  report_cached_pages(file, align);
}

void measure_direct_io(const char *directory) {
  int file = open_scratch(directory, LENGTH, O_DIRECT);
  char *written = allocate_pages(LENGTH), *read_back = allocate_pages(LENGTH);
  fill_random(written, LENGTH);
  if (pwrite(file, written, LENGTH, 0) != LENGTH)
    report_failure("write with O_DIRECT");
  if (pread(file, read_back, LENGTH, 0) != LENGTH)
    report_failure("read with O_DIRECT");
  report_flag("read_back", memcmp(written, read_back, LENGTH) == 0);
  report_cached_pages(file, HUGE_PAGE);
}
