#ifndef MAILBOX_H
#define MAILBOX_H

#include <stddef.h>
#include <stdint.h>

enum { PAYLOAD_BYTES = 128 };

struct module;

#pragma GCC visibility push(hidden)

/* The module in a slot, or NULL if the slot is empty. */
struct module *find_module(unsigned handle);

/* Carries out a command, and returns the firmware's error code, or 0. */
uint8_t send_command(struct module *module, uint16_t command, const void *input, uint8_t output[PAYLOAD_BYTES]);

#pragma GCC visibility pop

#endif
