/* ipmctl keeps a lock, and whether it is recording, in memory that the whole machine shares. Each run gets a blank page
 * instead. */
#include <stdlib.h>
#include <sys/shm.h>

enum { ANY_ID = 1, PAGE_BYTES = 4096 };

int shmget(key_t key, size_t size, int flags) { return ANY_ID; }

void *shmat(int id, const void *address, int flags) { return calloc(1, PAGE_BYTES); }

int shmdt(const void *address) { return 0; }

int shmctl(int id, int command, struct shmid_ds *status) { return 0; }
