# In the guest: what an operator does without daxready. tests/lab/support/validator.bash sends this ahead of a script.

RECIPE_XFS='mkfs.xfs -q -f -K -i size=2048 -d su=2m,sw=1,extszinherit=512 -m reflink=0'
RECIPE_OPTIONS=noatime,nodiratime,dax,nofail

# The kernel numbers regions in no fixed order.
region_on() {
  basename "$(dirname "$(grep -lx "$1" /sys/bus/nd/devices/region*/numa_node)")"
}

# new_namespace SOCKET|REGION NAME OPTION...: links /run/NAME to its device.
new_namespace() {
  local device region=$1
  [[ $region == region* ]] || region=$(region_on "$1")
  device=$(ndctl create-namespace --region "$region" --name "$2" "${@:3}" | sed -n 's/.*"\(block\|char\)dev":"\(.*\)".*/\2/p')
  ln -sfn "/dev/$device" "/run/$2"
}

# boot_entry NAME OPTIONS [SOURCE]: replaces the fstab line of /mnt/NAME.
boot_entry() {
  sed -i "\\| /mnt/$1 |d" /etc/fstab
  echo "${3:-UUID=$(blkid -p -s UUID -o value "/run/$1")} /mnt/$1 auto $2 0 0" >>/etc/fstab
}

release() {
  while mountpoint -q "/mnt/$1"; do umount "/mnt/$1"; done
  sed -i "\\| /mnt/$1 |d" /etc/fstab
}

# remount NAME OPTIONS: mounts /run/NAME at /mnt/NAME afresh, and leaves fstab alone.
remount() {
  ! mountpoint -q "/mnt/$1" || umount "/mnt/$1"
  mkdir -p "/mnt/$1"
  mount -o "$2" "$(realpath "/run/$1")" "/mnt/$1"
}

# What an operator must add to a plain mkfs.xfs: before Linux 6.0, XFS with reflink doesn't mount with dax.
xfs_for_dax() {
  [[ $(uname -r) != [45].* ]] || echo '-m reflink=0'
}

# new_filesystem NAME [MKFS [OPTIONS]]: formats /run/NAME, mounts it and puts it in fstab; by default, as the recipe has it.
new_filesystem() {
  local mkfs=${2:-$RECIPE_XFS}
  if [[ $mkfs == mkfs.xfs* && $mkfs != *reflink* && ,${3:-$RECIPE_OPTIONS}, == *,dax,* ]]; then
    mkfs+=" $(xfs_for_dax)"
  fi
  release "$1"
  $mkfs "$(realpath "/run/$1")"
  udevadm settle
  boot_entry "$1" "${3:-$RECIPE_OPTIONS}"
  remount "$1" "${3:-$RECIPE_OPTIONS}"
}

# new_partition NAME SECTOR: links /run/NAME-part to one partition of /run/NAME.
new_partition() {
  release "$1"
  release "$1-part"
  echo "start=$2" | sfdisk -q --wipe always --wipe-partitions always --label dos "$(realpath "/run/$1")"
  udevadm settle
  ln -sfn "$(realpath "/run/$1")p1" "/run/$1-part"
}

namespace_of() {
  ndctl list --idle | awk -F'"' -v name="$1" '$2 == "dev" { dev = $4 } $2 == "name" && $4 == name { print dev }'
}

device_of() {
  echo "/dev/$(ndctl list --namespace "$(namespace_of "$1")" | grep -o 'pmem[0-9.s]*')"
}

remove_namespaces() {
  local path
  for path in /mnt/*; do release "${path##*/}"; done
  ndctl destroy-namespace --force all 2>/dev/null
}
