/* The shim is preloaded into the real ipmctl, and into nothing else. It shows ipmctl the simulated server in the folder
 * that OPTANE_SIM names (see server.py), and keeps it away from the machine's own tables, modules and files. */
#ifndef SHIM_H
#define SHIM_H

#include <limits.h>

/* Writes the path of a file in the server's folder into `path`, and returns it. */
__attribute__((format(printf, 2, 3), visibility("hidden"))) char *server_path(char path[PATH_MAX], const char *format,
                                                                              ...);

#endif
