#!/bin/sh
# run.sh SECONDS FILE: runs a Bats file, or with - the one on standard input, and prints TAP.
# Whatever the suite and Bats write goes into one directory, which is removed however the caller ends.
seconds=$1 suite=$2

for parent in /run /dev/shm /tmp /var/tmp; do
  scratch=$(mktemp -d "$parent/pmem-validate.XXXXXX" 2>/dev/null) && break
done
[ -d "$scratch" ] || {
  echo "no temporary directory can be made in /run, /dev/shm, /tmp or /var/tmp"
  exit 1
}
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT PIPE TERM

if [ "$suite" = - ]; then
  suite=$scratch/recipe.bats
  cat >"$suite" || exit
fi
cd "$scratch" || exit
TMPDIR=$scratch BATS_TMPDIR=$scratch timeout --kill-after=3 "$seconds" bats --tap --timing "$suite" \
  </dev/null >"$scratch/output" 2>&1
status=$?
cat "$scratch/output"
exit "$status"
