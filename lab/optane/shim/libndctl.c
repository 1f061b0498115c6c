/* The functions of libndctl through which ipmctl reaches the modules: one bus, whose commands go to mailbox.c. */
#include "mailbox.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

/* ipmctl finds the firmware's own error code in the upper half of a status that ends in this. */
enum { VENDOR_ERROR = 7, ERROR_CODE_SHIFT = 16 };

struct command {
  struct module *module;
  uint16_t code;
  uint8_t failure;
  uint8_t input[2 * PAYLOAD_BYTES], output[PAYLOAD_BYTES];
};

static char the_context, the_bus;

int ndctl_new(void **context) {
  *context = &the_context;
  return 0;
}

void *ndctl_unref(void *context) { return NULL; }

void *ndctl_bus_get_first(void *context) { return &the_bus; }

void *ndctl_bus_get_next(void *bus) { return NULL; }

/* Only ipmctl 2.x asks, to learn the sector sizes. */
void *ndctl_region_get_first(void *bus) { return NULL; }

struct module *ndctl_dimm_get_by_handle(void *bus, unsigned handle) { return find_module(handle); }

struct command *ndctl_dimm_cmd_new_vendor_specific(struct module *module, unsigned code, size_t input_size,
                                                   size_t output_size) {
  struct command *command = calloc(1, sizeof *command);
  if (command) {
    command->module = module;
    command->code = code;
  }
  return command;
}

ssize_t ndctl_cmd_vendor_set_input(struct command *command, const void *input, unsigned size) {
  if (size > sizeof command->input)
    return -EINVAL;
  memcpy(command->input, input, size);
  return size;
}

int ndctl_cmd_submit(struct command *command) {
  command->failure = send_command(command->module, command->code, command->input, command->output);
  return 0;
}

unsigned ndctl_cmd_get_firmware_status(struct command *command) {
  return command->failure ? VENDOR_ERROR | command->failure << ERROR_CODE_SHIFT : 0;
}

ssize_t ndctl_cmd_vendor_get_output(struct command *command, void *output, unsigned size) {
  if (size > sizeof command->output)
    size = sizeof command->output;
  memcpy(output, command->output, size);
  return size;
}

void ndctl_cmd_unref(struct command *command) { free(command); }
