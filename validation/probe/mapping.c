#include "mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "report.h"

int open_scratch(const char *directory, size_t length, int extra_flags) {
  int file = open(directory, O_TMPFILE | O_EXCL | O_RDWR | extra_flags, 0600);
  if (file < 0)
    report_failure("create a scratch file");
  if ((errno = posix_fallocate(file, 0, (off_t)length)))
    report_failure("allocate a scratch file");
  return file;
}

int open_device(const char *path, int flags) {
  int device = open(path, flags);
  if (device < 0)
    report_failure("open the device");
  return device;
}

static char *map_anonymous(size_t length, int protection) {
  char *start = mmap(NULL, length, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    report_failure("reserve memory");
  return start;
}

static char *reserve_aligned(size_t length, size_t align) {
  char *reserved = map_anonymous(length + align, PROT_NONE);
  return reserved + (align - (uintptr_t)reserved % align) % align;
}

struct mapping map_shared(int file, size_t length, size_t align, int protection) {
  const int synchronous = MAP_SHARED_VALIDATE | MAP_SYNC | MAP_FIXED;
  char *start = mmap(reserve_aligned(length, align), length, protection, synchronous, file, 0);
  if (start != MAP_FAILED)
    return (struct mapping){start, length, true};
  /* A refused MAP_FIXED may already have dropped the reservation, so make another. */
  if (errno == EOPNOTSUPP || errno == EINVAL)
    start = mmap(reserve_aligned(length, align), length, protection, MAP_SHARED | MAP_FIXED, file, 0);
  if (start == MAP_FAILED)
    report_failure("map it");
  return (struct mapping){start, length, false};
}

void unmap(struct mapping mapping) { munmap(mapping.start, mapping.length); }

char *allocate_pages(size_t length) { return map_anonymous(length, PROT_READ | PROT_WRITE); }

void fill_random(char *buffer, size_t length) {
  static uint64_t state;
  if (!state) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    state = ((uint64_t)now.tv_sec << 32 ^ (uint64_t)now.tv_nsec ^ (uint64_t)getpid() << 20) | 1;
  }
  for (size_t i = 0; i < length; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    buffer[i] = (char)(state >> 56);
  }
}

int64_t device_offset(int file, uint64_t offset) {
  union {
    struct fiemap map;
    char room[sizeof(struct fiemap) + sizeof(struct fiemap_extent)];
  } request = {.map = {.fm_start = offset, .fm_length = 1, .fm_extent_count = 1}};
  if (ioctl(file, FS_IOC_FIEMAP, &request) < 0)
    return -1;
  const struct fiemap_extent *extent = request.map.fm_extents;
  if (!request.map.fm_mapped_extents || extent->fe_flags & (FIEMAP_EXTENT_UNKNOWN | FIEMAP_EXTENT_ENCODED))
    return -1;
  return (int64_t)(extent->fe_physical + offset - extent->fe_logical);
}
