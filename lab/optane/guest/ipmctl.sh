#!/bin/sh
# The guest's `ipmctl`: the real one, on the simulated modules, with the real labels.
set -eu
export OPTANE_SIM=/var/lib/optane
labels=/opt/optane/optane/guest/labels.sh

exec 9>>"$OPTANE_SIM/commands.log"
flock 9
printf '%s\n' "$*" >&9

# Loading the labels takes longer than ipmctl itself, so it is left out for what doesn't show them.
case "$*" in
show*-region* | show*-pcd*) ;;
show* | version*) exec /opt/optane/bin/ipmctl "$@" ;;
esac

sh "$labels" load </dev/null
status=0
/opt/optane/bin/ipmctl "$@" || status=$?
if [ "${1:-}" != show ]; then
  sh "$labels" store </dev/null
  sync -f "$OPTANE_SIM" # a module keeps its goal through a power cut
fi
exit "$status"
