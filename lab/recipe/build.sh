#!/usr/bin/env bash
# Builds a guest's kernel, initramfs and root disk from Debian's packages. Needs root.
# Usage: build.sh RELEASE OUTPUT_DIRECTORY [MIRROR...]   (the directory holds key.pub)
set -euo pipefail
release=$1
output=$2
mirrors=("${@:3}")
recipe=$(cd "$(dirname "$0")" && pwd)
tree=$output/tree
trap 'rm -rf --one-file-system "$tree"' EXIT

packages=(
  linux-image-amd64 tiny-initramfs busybox-static kmod systemd systemd-sysv udev dbus iproute2
  openssh-server sudo python3 python3-apt procps fdisk dmsetup
  ndctl daxctl xfsprogs e2fsprogs bats fio make
  lvm2 mdadm cryptsetup-bin btrfs-progs
)
# After Debian 12, what opens the volumes in /etc/crypttab is no longer part of the package systemd.
[ "$release" = bullseye ] || [ "$release" = bookworm ] || packages+=(systemd-cryptsetup)

# shellcheck disable=SC2016 # mmdebstrap expands $1 in each hook
mmdebstrap --mode=root --variant=minbase --architectures=amd64 \
  --include="${packages[*]}" \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
  --dpkgopt='path-exclude=/usr/share/locale/*' \
  --customize-hook='mkdir "$1/recipe"' \
  --customize-hook="sync-in '$recipe' /recipe" \
  --customize-hook="upload '$output/key.pub' /recipe/key.pub" \
  --customize-hook='chroot "$1" bash /recipe/nfit-test.sh' \
  --customize-hook='chroot "$1" bash /recipe/initramfs.sh' \
  --customize-hook='chroot "$1" bash /recipe/system.sh' \
  "$release" "$tree" "${mirrors[@]}"

cp "$tree"/boot/vmlinuz-* "$output/kernel"
mv "$tree/recipe/initramfs" "$output/initramfs"
rm -r "$tree/recipe"
mkfs.ext4 -q -d "$tree" "$output/root.img" 4G
chmod a+r "$output"/{kernel,initramfs,root.img}
