/* The probe measures and prints JSON. pmem-validate and pmem-bench carry it, and judge what it prints. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu.h"
#include "load.h"
#include "mapping.h"
#include "measure.h"
#include "numa.h"
#include "report.h"
#include "sandbox.h"

static _Noreturn void usage(void) {
  fputs("usage: probe cpu\n"
        "       probe page-cache PATH ALIGN\n"
        "       probe direct-io DIRECTORY\n"
        "       probe faults PATH ALIGN BYTES\n"
        "       probe file-stores DIRECTORY BLOCK_DEVICE\n"
        "       probe device-stores DEVICE ALIGN\n"
        "       probe cpu-cache PATH ALIGN streaming|ordinary\n"
        "       probe stream-in DEVICE_OR_FILE ALIGN BYTES SOURCE_FILE\n"
        "       probe copy-out DEVICE_OR_FILE ALIGN BYTES DESTINATION_FILE\n"
        "       probe ram NUMA_NODE BYTES [START END]...\n"
        "       probe load ...\n"
        "       probe sandbox ...\n"
        "PATH is a devdax device with its alignment in bytes, or a directory with an ALIGN of 0.\n",
        stderr);
  exit(2);
}

static uint64_t number_up_to(const char *text, uint64_t largest) {
  char *end;
  unsigned long long number = strtoull(text, &end, 10);
  if (end == text || *end || number > largest)
    usage();
  return number;
}

static size_t whole_pages(const char *text) {
  uint64_t bytes = number_up_to(text, UINT64_C(1) << 40);
  if (bytes % SMALL_PAGE)
    usage();
  return bytes;
}

static struct place place_at(char **words) { return (struct place){words[0], whole_pages(words[1])}; }

static void describe_cpu(void) {
  char model[CPU_MODEL_SIZE];
  cpu_model(model);
  report_text("model", model);
  report_flag("emulated", cpu_is_emulated());
  report_text("flush", flush_name(cpu_best_flush()));
  for (enum store_width width = 0; width < STORE_WIDTHS; width++)
    report_flag(store_name(width), cpu_has_store(width));
}

static void measure_ram_as_asked(int count, char **operands) {
  enum { MOST_BYTES = 64 << 20, MOST_RANGES = 256 };
  struct address_range ranges[MOST_RANGES];
  int range_count = count / 2 - 1;
  size_t length = whole_pages(operands[1]);
  if (!length || length > MOST_BYTES || range_count > MOST_RANGES)
    usage();
  for (int index = 0; index < range_count; index++) {
    ranges[index].start = number_up_to(operands[2 + 2 * index], INT64_MAX);
    ranges[index].end = number_up_to(operands[3 + 2 * index], INT64_MAX);
  }
  measure_ram((int)number_up_to(operands[0], MOST_NUMA_NODES - 1), length, ranges, range_count);
}

int main(int argc, char **argv) {
  const char *command = argc > 1 ? argv[1] : "";
  char **operands = argv + 2;
  int count = argc - 2;
  if (!strcmp(command, "load"))
    return load_main(argc - 1, argv + 1);
  if (!strcmp(command, "sandbox"))
    return sandbox_main(count, operands);

  report_bus_errors();
  if (!strcmp(command, "cpu") && count == 0)
    describe_cpu();
  else if (!strcmp(command, "page-cache") && count == 2)
    measure_page_cache(place_at(operands));
  else if (!strcmp(command, "direct-io") && count == 1)
    measure_direct_io(operands[0]);
  else if (!strcmp(command, "faults") && count == 3)
    measure_faults(place_at(operands), whole_pages(operands[2]));
  else if (!strcmp(command, "file-stores") && count == 2)
    measure_file_stores(operands[0], operands[1]);
  else if (!strcmp(command, "device-stores") && count == 2)
    measure_device_stores(place_at(operands));
  else if (!strcmp(command, "cpu-cache") && count == 3 && !strcmp(operands[2], "streaming"))
    measure_cpu_cache(place_at(operands), false);
  else if (!strcmp(command, "cpu-cache") && count == 3 && !strcmp(operands[2], "ordinary"))
    measure_cpu_cache(place_at(operands), true);
  else if (!strcmp(command, "stream-in") && count == 4)
    stream_in(place_at(operands), whole_pages(operands[2]), operands[3]);
  else if (!strcmp(command, "copy-out") && count == 4)
    copy_out(place_at(operands), whole_pages(operands[2]), operands[3]);
  else if (!strcmp(command, "ram") && count >= 2 && count % 2 == 0)
    measure_ram_as_asked(count, operands);
  else
    usage();
  report_print();
  return 0;
}
