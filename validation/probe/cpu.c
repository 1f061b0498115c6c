#include "cpu.h"

#include <cpuid.h>
#include <string.h>

enum { LEAF_EXTENDED_FEATURES = 7, LEAF_HYPERVISOR = 0x40000000 };
#define LEAF_MODEL 0x80000002u

/* The builtin also asks whether the kernel saves the wide registers. */
bool cpu_has_store(enum store_width width) {
  switch (width) {
  case STORE_AVX512:
    return __builtin_cpu_supports("avx512f");
  case STORE_AVX:
    return __builtin_cpu_supports("avx");
  default:
    return width == STORE_SSE2;
  }
}

bool cpu_has_flush(enum flush_kind kind) {
  unsigned eax, ebx, ecx, edx;
  if (kind == FLUSH_CLFLUSH)
    return true;
  if (!__get_cpuid_count(LEAF_EXTENDED_FEATURES, 0, &eax, &ebx, &ecx, &edx))
    return false;
  return ebx & (kind == FLUSH_CLWB ? bit_CLWB : bit_CLFLUSHOPT);
}

enum store_width cpu_widest_store(void) {
  return cpu_has_store(STORE_AVX512) ? STORE_AVX512 : cpu_has_store(STORE_AVX) ? STORE_AVX : STORE_SSE2;
}

enum flush_kind cpu_evicting_flush(void) { return cpu_has_flush(FLUSH_CLFLUSHOPT) ? FLUSH_CLFLUSHOPT : FLUSH_CLFLUSH; }

enum flush_kind cpu_best_flush(void) { return cpu_has_flush(FLUSH_CLWB) ? FLUSH_CLWB : cpu_evicting_flush(); }

bool cpu_is_emulated(void) {
  /* The hypervisor bit isn't asked for: QEMU can hide it, and still answers here. */
  unsigned eax, vendor[3];
  __cpuid(LEAF_HYPERVISOR, eax, vendor[0], vendor[1], vendor[2]);
  return memcmp(vendor, "TCGTCGTCGTCG", sizeof vendor) == 0;
}

void cpu_model(char model[CPU_MODEL_SIZE]) {
  unsigned words[3][4] = {{0}};
  for (unsigned part = 0; part < 3; part++)
    __get_cpuid(LEAF_MODEL + part, &words[part][0], &words[part][1], &words[part][2], &words[part][3]);
  memcpy(model, words, sizeof words);
  model[CPU_MODEL_SIZE - 1] = '\0';
}

const char *store_name(enum store_width width) {
  static const char *const names[STORE_WIDTHS] = {"sse2", "avx", "avx512"};
  return names[width];
}

const char *flush_name(enum flush_kind kind) {
  static const char *const names[FLUSH_KINDS] = {"clflush", "clflushopt", "clwb"};
  return names[kind];
}
