/* Runs an application as an unprivileged user, in namespaces of its own that end when the caller does. */
#pragma once

/* The arguments are LIFELINE DIRECTORY UID GID COMMAND...; the first two are descriptors. Returns an exit status. */
int sandbox_main(int argc, char **argv);
