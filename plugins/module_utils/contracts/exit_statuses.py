"""How pmem-validate and pmem-bench end, other than with 0."""

FAILED = 1
WRONG_USAGE = 2
INCOMPLETE = 3
INTERRUPTED = 130
