#include "report.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Held back until the end, so that a failure never follows half an answer. */
static char answer[2048];
static size_t used;

__attribute__((format(printf, 1, 2))) static void append(const char *format, ...) {
  va_list values;
  va_start(values, format);
  int length = vsnprintf(answer + used, sizeof answer - used, format, values);
  va_end(values);
  if (length < 0 || (size_t)length >= sizeof answer - used) {
    errno = EOVERFLOW;
    report_failure("write the answer");
  }
  used += (size_t)length;
}

static void append_key(const char *key) { append("%s\"%s\": ", used ? ", " : "", key); }

void report_integer(const char *key, long long value) {
  append_key(key);
  append("%lld", value);
}

void report_real(const char *key, double value) {
  append_key(key);
  append("%.2f", value);
}

void report_flag(const char *key, bool value) {
  append_key(key);
  append("%s", value ? "true" : "false");
}

void report_text(const char *key, const char *value) {
  append_key(key);
  append("\"");
  for (const unsigned char *c = (const unsigned char *)value; *c; c++)
    append(*c < ' ' || *c > '~' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
  append("\"");
}

void report_print(void) { printf("{%s}\n", answer); }

void report_failure(const char *step) {
  printf("{\"failed\": \"%s\", \"errno\": %d}\n", step, errno);
  exit(1);
}

static void on_bus_error(int number) {
  static const char message[] = "{\"failed\": \"touch the mapping\", \"signal\": \"SIGBUS\"}\n";
  (void)number;
  _exit(write(STDOUT_FILENO, message, sizeof message - 1) < 0 ? 2 : 1);
}

void report_bus_errors(void) { signal(SIGBUS, on_bus_error); }
