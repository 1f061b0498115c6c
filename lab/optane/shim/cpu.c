/* ipmctl 2.x counts a socket's controllers and channels by the CPU's model. It is told the simulated server's CPU, so
 * that its results don't depend on the machine that runs the tests. */
#include "shim.h"

#include <stdio.h>

enum { CPUID_SIGNATURE = 1, SUCCESS = 0, FAILURE = 1 };

/* libipmctl's wrapper of the CPUID instruction. */
int getCPUID(unsigned *registers, int register_count, int leaf) {
  char path[PATH_MAX];
  FILE *file = leaf == CPUID_SIGNATURE ? fopen(server_path(path, "cpu-signature"), "rb") : NULL;
  if (!file)
    return FAILURE;
  size_t found = fread(&registers[0], sizeof *registers, 1, file);
  fclose(file);
  return found ? SUCCESS : FAILURE;
}
