/* Stores that are meant to outlast the probe, and the boot. The caller chooses the bytes, and compares them later. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mapping.h"
#include "measure.h"
#include "report.h"
#include "stores.h"

/* A devdax can be mapped only in whole units of its alignment. */
static struct mapping map_start(struct place place, size_t length, int flags, int protection) {
  size_t align = place.device_align ? place.device_align : HUGE_PAGE;
  return map_shared(open_device(place.path, flags), (length + align - 1) / align * align, align, protection);
}

static enum store_width next_width(enum store_width width) {
  do
    width = (width + 1) % STORE_WIDTHS;
  while (!cpu_has_store(width));
  return width;
}

void stream_in(struct place place, size_t length, const char *source) {
  char *bytes = allocate_pages(length);
  errno = ENODATA;
  if (read(open_device(source, O_RDONLY), bytes, length) != (ssize_t)length)
    report_failure("read the bytes to store");

  struct mapping mapping = map_start(place, length, O_RDWR, PROT_READ | PROT_WRITE);
  enum store_width width = STORE_SSE2;
  for (size_t offset = 0; offset < length; offset += SMALL_PAGE) {
    streaming_copy(width)(mapping.start + offset, bytes + offset, SMALL_PAGE);
    width = next_width(width);
  }
  store_fence();
  report_flag("map_sync", mapping.synchronous);
}

void copy_out(struct place place, size_t length, const char *destination) {
  struct mapping mapping = map_start(place, length, O_RDONLY, PROT_READ);
  char *bytes = memcpy(allocate_pages(length), mapping.start, length);
  errno = ENOSPC;
  if (write(open_device(destination, O_WRONLY), bytes, length) != (ssize_t)length)
    report_failure("hand over the bytes");
  report_integer("bytes", (long long)length);
}
