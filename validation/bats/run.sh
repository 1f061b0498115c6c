#!/usr/bin/env bash
# run.sh SILENCE TOTAL FILE [OPTION...]: runs a Bats file, and prints TAP.
# With - for the file, standard input has the texts of recipe.bats and recipe.bash, each ended by a NUL.
# It ends with status 124 once Bats has said nothing for SILENCE seconds, or has run for TOTAL seconds.
# Whatever the suite and Bats write goes into one directory, which is removed however the caller ends.
silence=$1 total=$2 suite=$3
shift 3

for parent in /run /dev/shm /tmp /var/tmp; do
  scratch=$(mktemp -d "$parent/pmem-validate.XXXXXX" 2>/dev/null) && break
done
[ -d "$scratch" ] || {
  echo "no temporary directory can be made in /run, /dev/shm, /tmp or /var/tmp"
  exit 1
}
running=
trap '[ -z "$running" ] || { kill "$running"; wait "$running"; } 2>/dev/null; rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT PIPE TERM

if [ "$suite" = - ]; then
  suite=$scratch/recipe.bats
  for file in "$suite" "$scratch/recipe.bash"; do
    IFS= read -r -d '' text && printf %s "$text" >"$file" || exit
  done
fi
cd "$scratch" || exit
exec 3< <(TMPDIR=$scratch BATS_TMPDIR=$scratch exec timeout --kill-after=3 "$total" bats --tap "$@" "$suite" </dev/null 2>&1)
running=$!

while :; do
  IFS= read -r -t "$silence" line <&3
  status=$?
  ((status == 0)) || break
  printf '%s\n' "$line"
done
((status <= 128)) || exit 124
wait "$running"
status=$?
running=
exit "$status"
