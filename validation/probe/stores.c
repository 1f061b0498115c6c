#include "stores.h"

#include <immintrin.h>

static void stream_sse2(void *destination, const void *source, size_t length) {
  __m128i *to = destination;
  const __m128i_u *from = source;
#pragma GCC unroll 4
  for (size_t i = 0; i < length / sizeof *to; i++)
    _mm_stream_si128(to + i, _mm_loadu_si128(from + i));
}

__attribute__((target("avx"))) static void stream_avx(void *destination, const void *source, size_t length) {
  __m256i *to = destination;
  const __m256i_u *from = source;
#pragma GCC unroll 4
  for (size_t i = 0; i < length / sizeof *to; i++)
    _mm256_stream_si256(to + i, _mm256_loadu_si256(from + i));
}

__attribute__((target("avx512f"))) static void stream_avx512(void *destination, const void *source, size_t length) {
  __m512i *to = destination;
  const char *from = source;
#pragma GCC unroll 4
  for (size_t i = 0; i < length / sizeof *to; i++)
    _mm512_stream_si512(to + i, _mm512_loadu_si512(from + i * sizeof *to));
}

void ordinary_copy(void *destination, const void *source, size_t length) {
  volatile __m128i *to = destination;
  const __m128i_u *from = source;
#pragma GCC unroll 4
  for (size_t i = 0; i < length / sizeof *to; i++)
    to[i] = _mm_loadu_si128(from + i);
}

static void flush_clflush(void *start, size_t length) {
  for (size_t offset = 0; offset < length; offset += CACHE_LINE)
    _mm_clflush((char *)start + offset);
}

__attribute__((target("clflushopt"))) static void flush_clflushopt(void *start, size_t length) {
  for (size_t offset = 0; offset < length; offset += CACHE_LINE)
    _mm_clflushopt((char *)start + offset);
}

__attribute__((target("clwb"))) static void flush_clwb(void *start, size_t length) {
  for (size_t offset = 0; offset < length; offset += CACHE_LINE)
    _mm_clwb((char *)start + offset);
}

copy_function *streaming_copy(enum store_width width) {
  static copy_function *const copies[STORE_WIDTHS] = {stream_sse2, stream_avx, stream_avx512};
  return copies[width];
}

flush_function *line_flusher(enum flush_kind kind) {
  static flush_function *const flushers[FLUSH_KINDS] = {flush_clflush, flush_clflushopt, flush_clwb};
  return flushers[kind];
}
