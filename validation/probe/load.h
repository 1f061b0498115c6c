/* The probe as a load generator. */
#pragma once

/* argv[0] is the subcommand's name. Prints one JSON object, and returns the exit status. */
int load_main(int argc, char **argv);
