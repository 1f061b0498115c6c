/* Do streaming stores and a fence put the bytes on the device, with no sync? */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mapping.h"
#include "measure.h"
#include "report.h"
#include "stores.h"

enum { SPAN = 16 * SMALL_PAGE, SMALLEST_BLOCK = 1024 };

/* Reading through the filesystem would match with or without DAX. */
static bool is_on_device(int file, int device, uint64_t offset, const char *expected) {
  static _Alignas(SMALL_PAGE) char page[SMALL_PAGE];
  for (size_t done = 0; done < SPAN; done += SMALLEST_BLOCK) {
    int64_t place = device_offset(file, offset + done);
    if (place < 0) {
      errno = ENODATA;
      report_failure("find the scratch file on the device");
    }
    if (pread(device, page, SMALL_PAGE, place - place % SMALL_PAGE) != SMALL_PAGE)
      report_failure("read the device");
    if (memcmp(page + place % SMALL_PAGE, expected + done, SMALLEST_BLOCK))
      return false;
  }
  return true;
}

void measure_file_stores(const char *directory, const char *block_device) {
  int file = open_scratch(directory, HUGE_PAGE, 0), device = open_device(block_device, O_RDONLY | O_DIRECT);
  char *pattern = allocate_pages(SPAN);

  /* The control: a synced write has to be found, or the probe is looking in the wrong place. */
  fill_random(pattern, SPAN);
  if (pwrite(file, pattern, SPAN, 0) != SPAN || fdatasync(file) < 0)
    report_failure("write the control");
  report_flag("control", is_on_device(file, device, 0, pattern));

  struct mapping mapping = map_shared(file, HUGE_PAGE, HUGE_PAGE, PROT_READ | PROT_WRITE);
  report_flag("map_sync", mapping.synchronous);
  for (enum store_width width = 0; width < STORE_WIDTHS; width++) {
    if (!cpu_has_store(width))
      continue;
    size_t offset = (width + 1) * SPAN;
    fill_random(pattern, SPAN);
    streaming_copy(width)(mapping.start + offset, pattern, SPAN);
    store_fence();
    report_flag(store_name(width), is_on_device(file, device, offset, pattern));
  }
}

/* A devdax has no read(), so the bytes come back through a second mapping, with their lines evicted. */
void measure_device_stores(struct place place) {
  size_t length = place.device_align > SPAN ? place.device_align : SPAN;
  struct mapping writer = map_shared(open_device(place.path, O_RDWR), length, length, PROT_READ | PROT_WRITE);
  struct mapping reader = map_shared(open_device(place.path, O_RDONLY), length, length, PROT_READ);
  char *pattern = allocate_pages(SPAN), *original = memcpy(allocate_pages(SPAN), reader.start, SPAN);

  report_flag("map_sync", writer.synchronous);
  for (enum store_width width = 0; width < STORE_WIDTHS; width++) {
    if (!cpu_has_store(width))
      continue;
    fill_random(pattern, SPAN);
    streaming_copy(width)(writer.start, pattern, SPAN);
    store_fence();
    line_flusher(cpu_evicting_flush())(reader.start, SPAN);
    __builtin_ia32_mfence();
    report_flag(store_name(width), memcmp(reader.start, pattern, SPAN) == 0);
  }
  streaming_copy(STORE_SSE2)(writer.start, original, SPAN);
  store_fence();
}
