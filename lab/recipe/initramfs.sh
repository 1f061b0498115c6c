#!/usr/bin/env bash
# Inside the image: an initramfs that only mounts the root disk. A stock one costs half the boot.
set -euo pipefail
kernel=$(ls /lib/modules)
work=$(mktemp -d)
cd "$work"
mkdir dev root
cp "$(command -v busybox)" busybox

{
  echo '#!/busybox sh'
  modprobe -S "$kernel" --show-depends -a virtio_pci virtio_blk virtio_net crc32c_generic ext4 |
    awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
    while read -r module; do
      name=$(basename "${module%.xz}")
      xz -dcf "$module" >"$name"
      echo "/busybox insmod /$name"
    done
  echo '/busybox mount -t devtmpfs dev /dev'
  echo '/busybox mount -t ext4 -o noatime /dev/vda /root'
  echo 'exec /busybox switch_root /root /sbin/init'
} >init
chmod +x init
find . | busybox cpio -o -H newc >/recipe/initramfs
rm -r "$work"
