#!/bin/sh
# Keeps the simulated modules' label areas and QEMU's real ones the same, through the real ndctl.
# Usage: labels.sh load | store
# While no region is mapped the kernel has no modules, so what ipmctl wrote is stored at the next boot.
set -eu

# ndctl counts its successes on standard error, which is ipmctl's too.
ndctl_quietly() {
  said=$(ndctl "$@" 2>&1) || {
    echo "ndctl $*: $said" >&2
    exit 1
  }
}

load() {
  ndctl_quietly read-labels --output "$folder/labels" "$module"
  cp "$folder/labels" "$folder/labels.real"
}

# The kernel lets nobody write the labels of an enabled region.
store() {
  if [ ! -e "$folder/labels.real" ]; then
    load
  elif ! cmp -s "$folder/labels" "$folder/labels.real"; then
    was_enabled=false
    [ ! -e "$region/driver" ] || was_enabled=true
    ndctl_quietly disable-region "${region##*/}"
    ndctl_quietly write-labels --input "$folder/labels" "$module"
    ! $was_enabled || ndctl_quietly enable-region "${region##*/}"
    cp "$folder/labels" "$folder/labels.real"
  fi
}

for region in /sys/bus/nd/devices/region*; do
  [ -e "$region" ] || continue
  IFS=, read -r module _ <"$region/mapping0"
  read -r uid <"/sys/bus/nd/devices/$module/nfit/id"
  folder=/var/lib/optane/modules/$uid
  case $1 in
  load) load ;;
  store) store ;;
  esac
done
