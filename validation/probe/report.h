/* The probe's answer: one flat JSON object on standard output. */
#pragma once

#include <stdbool.h>

void report_integer(const char *key, long long value);
void report_real(const char *key, double value);
void report_flag(const char *key, bool value);
void report_text(const char *key, const char *value);
void report_print(void);

/* Prints the step that failed and errno in place of the answer, and exits with status 1. */
_Noreturn void report_failure(const char *step);
/* From here on, touching bad media ends the probe in the same way. */
void report_bus_errors(void);
