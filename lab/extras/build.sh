#!/usr/bin/env bash
# Copies a root disk, and runs scripts from this directory inside the copy. Needs root, and a mount namespace of its own.
# Usage: build.sh RELEASE 'MIRROR...' BASE_DIRECTORY OUTPUT_DIRECTORY SCRIPT...   (no mirror means Debian's usual ones)
set -euo pipefail
release=$1
read -ra mirrors <<<"$2"
base=$3
output=$4
shift 4
tree=$output/tree

# An empty tree, only to learn the sources that the base was built from, so that the packages fit its versions.
mmdebstrap --mode=root --variant=custom --skip=update,essential,cleanup "$release" "$output/empty" "${mirrors[@]}"
mv "$output/empty/etc/apt/sources.list" "$output/sources.list"
rm -rf --one-file-system "$output/empty"

cp --sparse=always "$base/root.img" "$output/root.img"
mkdir "$tree"
mount -o loop "$output/root.img" "$tree"
mount -t proc proc "$tree/proc"
mount -t tmpfs run "$tree/run"
mount -t tmpfs lists "$tree/var/lib/apt/lists"
mount -t tmpfs cache "$tree/var/cache/apt"

# These are mounted over the guest's files, so that the guest still knows nothing of the network.
mount --bind "$output/sources.list" "$tree/etc/apt/sources.list"
mount --bind -o ro /etc/resolv.conf "$tree/etc/resolv.conf"
mount --bind -o ro /etc/hosts "$tree/etc/hosts"

# Status 101 tells a package not to start its service.
printf '#!/bin/sh\nexit 101\n' >"$tree/usr/sbin/policy-rc.d"
chmod +x "$tree/usr/sbin/policy-rc.d"
printf '%s\n' 'APT::Install-Recommends "false";' 'Dpkg::Options { "--force-unsafe-io"; };' >"$tree/run/apt.conf"
export APT_CONFIG=/run/apt.conf DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8 TMPDIR=/tmp

chroot "$tree" apt-get update -qq
for script in "$@"; do
  cp "$script" "$tree/run/extra.sh"
  chroot "$tree" bash -euo pipefail /run/extra.sh
done

rm "$tree/usr/sbin/policy-rc.d"
umount --recursive "$tree"
rmdir "$tree"
chmod a+r "$output/root.img"
