#include "sandbox.h"

#include <errno.h>
#include <grp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Short enough for a socket's name, and in reach whatever the permissions of the mount point. */
#define INSIDE "/run/scratch"

enum { WRONG_USAGE = 2, COULD_NOT = 125, KILLED_BY = 128, MOST_DESCRIPTORS = 1024 };

static void require(int result, const char *step) {
  if (result < 0) {
    fprintf(stderr, "%s failed: %s\n", step, strerror(errno));
    _exit(COULD_NOT);
  }
}

static int number(const char *text) {
  char *end;
  long value = strtol(text, &end, 10);
  return end == text || *end || value < 0 || value > 1 << 30 ? -1 : (int)value;
}

/* With no network and an empty /run, the sockets of the node's own databases are out of sight. */
static void enter_namespaces(int directory) {
  require(fchdir(directory), "entering the scratch directory");
  require(unshare(CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC), "making private namespaces");
  require(mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL), "making the mounts private");
  require(mount("tmpfs", "/run", "tmpfs", MS_NOSUID | MS_NODEV, "mode=1777"), "mounting a private /run");
  require(mkdir(INSIDE, 0755), "making " INSIDE);
  require(mount(".", INSIDE, NULL, MS_BIND, NULL), "mounting the scratch directory");
  require(chdir(INSIDE), "entering " INSIDE);
}

static _Noreturn void run_unprivileged(int user, int group, char **command) {
  for (int descriptor = STDERR_FILENO + 1; descriptor < MOST_DESCRIPTORS; descriptor++)
    close(descriptor);
  require(setgroups(0, NULL), "leaving root's groups");
  require(setgid((gid_t)group), "changing the group");
  require(setuid((uid_t)user), "changing the user");
  require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "giving up privileges");
  require(execvp(command[0], command), command[0]);
  _exit(COULD_NOT);
}

static pid_t start_process(void) {
  pid_t process = fork();
  require(process, "starting a process");
  return process;
}

static int status_of_first_to_end(pid_t one, pid_t other) {
  int status;
  pid_t ended;
  do {
    ended = wait(&status);
    require(ended, "waiting");
  } while (ended != one && ended != other);
  return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED_BY + WTERMSIG(status);
}

/* When this first process of the namespace ends, the kernel kills all the others. */
static _Noreturn void supervise(int lifeline, int user, int group, char **command) {
  require(mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL), "mounting a private /proc");
  pid_t watcher = start_process();
  if (!watcher) {
    char byte;
    while (read(lifeline, &byte, 1) > 0) { /* Nothing is sent. The pipe closes however the caller ends. */
    }
    _exit(COULD_NOT);
  }
  pid_t application = start_process();
  if (!application)
    run_unprivileged(user, group, command);
  _exit(status_of_first_to_end(watcher, application));
}

int sandbox_main(int argc, char **argv) {
  if (argc < 5 || number(argv[0]) < 0 || number(argv[1]) < 0 || number(argv[2]) < 1 || number(argv[3]) < 1) {
    fputs("usage: sandbox LIFELINE DIRECTORY UID GID COMMAND...\nNeither UID nor GID may be root's.\n", stderr);
    return WRONG_USAGE;
  }
  enter_namespaces(number(argv[1]));
  pid_t supervisor = start_process();
  if (!supervisor)
    supervise(number(argv[0]), number(argv[2]), number(argv[3]), argv + 4);
  return status_of_first_to_end(supervisor, supervisor);
}
