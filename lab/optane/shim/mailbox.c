/* A module's firmware. It reads and writes the configuration and label areas itself, and looks every other answer up in
 * the file that mailbox.py wrote. */
#include "mailbox.h"
#include "shim.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { READ_AREA = 0x0106, WRITE_AREA = 0x0107 };
enum { CONFIG_AREA = 1, LABEL_AREA = 2, AREA_BYTES = 128 << 10, WRITE_BYTES = 64 };
enum { SMALL_PAYLOAD = 1 << 0, ASKS_FOR_SIZE = 1 << 1 };
enum { SUCCESS = 0, BAD_PARAMETER = 1, UNSUPPORTED = 4 };

struct __attribute__((packed)) answer {
  uint16_t command;
  uint8_t area;
  uint8_t failure;
  uint8_t payload[PAYLOAD_BYTES];
};

struct __attribute__((packed)) area_request {
  uint8_t area;
  uint8_t flags;
  uint32_t offset;
  uint8_t reserved[58];
  uint8_t data[WRITE_BYTES];
};

struct module {
  unsigned handle;
  const struct answer *answers;
  size_t answer_count;
  uint8_t *config, *labels;
  struct module *next;
};

static void *map_file(unsigned handle, const char *name, size_t *size) {
  char path[PATH_MAX];
  int file = open(server_path(path, "slots/%04x/%s", handle, name), O_RDWR);
  if (file < 0)
    return NULL;
  *size = lseek(file, 0, SEEK_END);
  void *bytes = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return bytes == MAP_FAILED ? NULL : bytes;
}

static uint8_t *map_area(unsigned handle, const char *name) {
  size_t size = 0;
  uint8_t *area = map_file(handle, name, &size);
  if (!area || size != AREA_BYTES) {
    fprintf(stderr, "ipmctl: the file `%s` of simulated module %04x is missing or has a wrong size\n", name, handle);
    abort();
  }
  return area;
}

struct module *find_module(unsigned handle) {
  static struct module *known;
  for (struct module *module = known; module; module = module->next)
    if (module->handle == handle)
      return module;

  size_t size = 0;
  const struct answer *answers = map_file(handle, "answers", &size);
  struct module *module = answers ? malloc(sizeof *module) : NULL;
  if (!module)
    return NULL;
  *module = (struct module){
      .handle = handle,
      .answers = answers,
      .answer_count = size / sizeof *answers,
      .config = map_area(handle, "config"),
      .labels = map_area(handle, "labels"),
      .next = known,
  };
  known = module;
  return module;
}

static const struct answer *find_answer(const struct module *module, uint16_t command, uint8_t area) {
  for (size_t i = 0; i < module->answer_count; i++)
    if (module->answers[i].command == command && module->answers[i].area == area)
      return &module->answers[i];
  return NULL;
}

static uint8_t access_area(struct module *module, uint16_t command, const struct area_request *request,
                           uint8_t output[PAYLOAD_BYTES]) {
  bool writing = command == WRITE_AREA;
  if (!writing && request->flags & ASKS_FOR_SIZE) {
    const uint32_t size = AREA_BYTES;
    memcpy(output, &size, sizeof size);
    return SUCCESS;
  }
  const struct answer *refusal = find_answer(module, command, request->area);
  if (refusal)
    return refusal->failure;
  if (!(request->flags & SMALL_PAYLOAD))
    return UNSUPPORTED;
  if ((request->area != CONFIG_AREA && request->area != LABEL_AREA) || request->offset >= AREA_BYTES)
    return BAD_PARAMETER;

  uint8_t *place = (request->area == CONFIG_AREA ? module->config : module->labels) + request->offset;
  size_t room = AREA_BYTES - request->offset;
  if (writing)
    memcpy(place, request->data, room < WRITE_BYTES ? room : WRITE_BYTES);
  else
    memcpy(output, place, room < PAYLOAD_BYTES ? room : PAYLOAD_BYTES);
  return SUCCESS;
}

uint8_t send_command(struct module *module, uint16_t command, const void *input, uint8_t output[PAYLOAD_BYTES]) {
  if (command == READ_AREA || command == WRITE_AREA)
    return access_area(module, command, input, output);
  const struct answer *answer = find_answer(module, command, 0);
  if (!answer)
    return UNSUPPORTED;
  memcpy(output, answer->payload, PAYLOAD_BYTES);
  return answer->failure;
}
