#include "load_methods.h"

#include <errno.h>
#include <immintrin.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mapping.h"

static bool stream(const struct load_place *place, size_t position, char *buffer, size_t size) {
  place->stream(place->mapping + position, buffer, size);
  store_fence();
  return true;
}

static bool store_and_flush(const struct load_place *place, size_t position, char *buffer, size_t size) {
  ordinary_copy(place->mapping + position, buffer, size);
  place->flush(place->mapping + position, size);
  store_fence();
  return true;
}

static bool copy_out(const struct load_place *place, size_t position, char *buffer, size_t size) {
  memcpy(buffer, place->mapping + position, size);
  return true;
}

/* Every byte reaches a register and no further, so that only the media is measured. */
static bool load_only(const struct load_place *place, size_t position, char *buffer, size_t size) {
  const volatile __m128i *from = (const volatile __m128i *)(place->mapping + position);
  for (size_t index = 0; index < size / sizeof *from; index += 4)
    *(__m128i *)buffer = (from[index] ^ from[index + 1]) ^ (from[index + 2] ^ from[index + 3]);
  return true;
}

static bool copy_and_msync(const struct load_place *place, size_t position, char *buffer, size_t size) {
  size_t into_page = position % SMALL_PAGE;
  memcpy(place->mapping + position, buffer, size);
  return !msync(place->mapping + position - into_page, into_page + size, MS_SYNC);
}

static bool moved_all(ssize_t moved, size_t size) {
  if (moved >= 0 && (size_t)moved != size)
    errno = EIO;
  return (size_t)moved == size;
}

static bool posix_read(const struct load_place *place, size_t position, char *buffer, size_t size) {
  return moved_all(pread(place->descriptor, buffer, size, (off_t)(place->offset + position)), size);
}

static bool posix_write(const struct load_place *place, size_t position, char *buffer, size_t size) {
  return moved_all(pwrite(place->descriptor, buffer, size, (off_t)(place->offset + position)), size);
}

static bool write_and_fdatasync(const struct load_place *place, size_t position, char *buffer, size_t size) {
  return posix_write(place, position, buffer, size) && !fdatasync(place->descriptor);
}

/* Within a kind, the best comes first. AVX streams large blocks a few percent faster than AVX-512. */
static const struct load_method methods[] = {
    {"stream-avx", stream, .width = STORE_AVX, .writes = true, .maps = true},
    {"stream-avx512", stream, .width = STORE_AVX512, .writes = true, .maps = true},
    {"stream-sse2", stream, .width = STORE_SSE2, .writes = true, .maps = true},
    {"flush-clwb", store_and_flush, .flush = FLUSH_CLWB, .writes = true, .maps = true},
    {"flush-clflushopt", store_and_flush, .flush = FLUSH_CLFLUSHOPT, .writes = true, .maps = true},
    {"flush-clflush", store_and_flush, .flush = FLUSH_CLFLUSH, .writes = true, .maps = true},
    {"copy", copy_out, .maps = true},
    {"load", load_only, .maps = true},
    {"msync", copy_and_msync, .writes = true, .maps = true, .needs_file = true},
    {"pread", posix_read, .needs_file = true},
    {"pwrite", posix_write, .writes = true, .needs_file = true},
    {"fdatasync", write_and_fdatasync, .writes = true, .needs_file = true},
    {0},
};

static bool is_available(const struct load_method *method) {
  return cpu_has_store(method->width) && cpu_has_flush(method->flush);
}

const struct load_method *load_method_named(const char *name) {
  size_t length = strlen(name);
  for (const struct load_method *method = methods; method->name; method++)
    if (!strncmp(method->name, name, length) && strchr("-", method->name[length]) && is_available(method))
      return method;
  return NULL;
}

void load_methods_print(void) {
  const char *separator = "";
  printf("{\"methods\": [");
  for (const struct load_method *method = methods; method->name; method++) {
    if (is_available(method)) {
      printf("%s\"%s\"", separator, method->name);
      separator = ", ";
    }
  }
  puts("]}");
}
