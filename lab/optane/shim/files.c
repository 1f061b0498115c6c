/* Moves the firmware tables and ipmctl's own files into the server's folder. ipmctl rewrites its preferences at every
 * run, even for `show`. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include "shim.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The version that every C library has, so that the shim also loads in a guest that is older than this machine. */
__asm__(".symver dlsym, dlsym@GLIBC_2.2.5");

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

enum { EXIT_NO_SERVER = 99 };

static const struct {
  const char *real, *simulated;
} MOVES[] = {
    {"/sys/firmware/acpi/tables/", "acpi"}, {"/sys/firmware/dmi/tables/", "dmi"},
    {"/usr/share/ipmctl/", "host"},         {"/etc/ipmctl", "host"},
    {"/var/log/ipmctl/", "host"},           {"/tmp/pbr/", "host"},
};

char *server_path(char path[PATH_MAX], const char *format, ...) {
  const char *folder = getenv("OPTANE_SIM");
  if (!folder || !*folder || strlen(folder) > PATH_MAX / 2) {
    fputs("ipmctl: OPTANE_SIM must name the folder of a simulated server\n", stderr);
    _exit(EXIT_NO_SERVER);
  }
  int length = snprintf(path, PATH_MAX, "%s/", folder);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path + length, PATH_MAX - length, format, arguments);
  va_end(arguments);
  return path;
}

/* Returns `path` itself if it stays where it is. */
static const char *moved(const char *path, char buffer[PATH_MAX]) {
  for (size_t i = 0; path && i < sizeof MOVES / sizeof *MOVES; i++) {
    size_t length = strlen(MOVES[i].real);
    if (strncmp(path, MOVES[i].real, length) == 0)
      return server_path(buffer, "%s/%s", MOVES[i].simulated, path + length);
  }
  return path;
}

int open(const char *path, int flags, ...) {
  char buffer[PATH_MAX];
  va_list arguments;
  va_start(arguments, flags);
  mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  return REAL(open)(moved(path, buffer), flags, mode);
}

FILE *fopen(const char *path, const char *mode) {
  char buffer[PATH_MAX];
  return REAL(fopen)(moved(path, buffer), mode);
}

FILE *freopen(const char *path, const char *mode, FILE *stream) {
  char buffer[PATH_MAX];
  return REAL(freopen)(moved(path, buffer), mode, stream);
}

int remove(const char *path) {
  char buffer[PATH_MAX];
  return REAL(remove)(moved(path, buffer));
}

/* The server's folders exist already. */
int mkdir(const char *path, mode_t mode) {
  char buffer[PATH_MAX], folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s/", path);
  return moved(folder, buffer) == folder ? REAL(mkdir)(path, mode) : 0;
}
