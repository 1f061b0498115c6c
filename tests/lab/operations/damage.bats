#!/usr/bin/env bats
# The check bad-blocks says what lies in each bad range.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers
load ../support/validator
load ../support/repair

setup_file() {
  labelled_node
  install_validator
  on_node 'for name in plain mapped parted left right; do
      ndctl create-namespace --name $name --size 512M --map mem >/dev/null; mkdir -p /mnt/$name
    done; udevadm settle'
}

# The device of a namespace that was made by hand.
disk() {
  on_node "ndctl list -N" | python3 -c '
import json, sys
print(*(n["blockdev"] for n in json.load(sys.stdin) if n["name"] == sys.argv[1]))' "$1"
}

hits_in() {
  hits | grep -E "^($1) "
}

@test "on XFS, with and without its reverse map, each kind of content is told apart" {
  local name disk
  for name in plain mapped; do
    disk=$(disk $name)
    on_node "mkfs.xfs -q -f -m reflink=0,rmapbt=$([ $name = mapped ] && echo 1 || echo 0) /dev/$disk
      mount -o dax /dev/$disk /mnt/$name"
    fill /mnt/$name
    on_node "cd /mnt/$name; fallocate -l 1M reserved; ln b/g07 a/twin"
    write_back /mnt/$name
    mark_bad "$disk" "$(sector_of /mnt/$name/b/g07 8192)" 2
    mark_bad "$disk" "$(sector_of /mnt/$name/reserved 4096)" 8
    mark_bad "$disk" 1000000 8
    mark_bad "$disk" "$(on_node "xfs_bmap /mnt/$name/a/deep" | awk '$1 == "0:" {print $3 + 0}')" 1
    mark_bad "$disk" "$(on_node "xfs_db -r -c sb -c 'print logstart' /dev/$disk | cut -d' ' -f3 |
      xargs -I{} xfs_db -r -c 'convert fsblock {} daddr' /dev/$disk" | awk '{print substr($2, 2) + 100000}')" 1

    run hits_in $name
    expect_lines "$name file /mnt/$name/b/g07 8192 1024" "$name file /mnt/$name/a/twin 8192 1024" \
      "$name unwritten /mnt/$name/reserved 4096 4096" "$name free 4096" \
      "$name metadata /mnt/$name/a/deep 512 the directory" "$name metadata 512 the log"
  done
}

@test "a damaged XFS inode is named, and not opened" {
  local disk sector
  disk=$(disk plain)
  sector=$(on_node "xfs_db -r -c \"convert inode \$(stat -c %i /mnt/plain/b/g80) daddr\" /dev/$disk" | tr -d '()' | cut -d' ' -f2)
  on_node 'sync; echo 3 >/proc/sys/vm/drop_caches; dmesg --clear'
  mark_bad "$disk" "$sector" 1

  run hits_in plain
  expect_text "plain metadata /mnt/plain/b/g80 512 the inode of" "plain file /mnt/plain/b/g07"
  run on_node dmesg
  expect_no_text "metadata I/O error" # what XFS says when it tries
}

@test "ext4 on a partition: a file, a directory, free space, a deleted file, and what lies outside" {
  local disk
  disk=$(disk parted)
  on_node "echo start=4096,size=614400 | sfdisk -q /dev/$disk; udevadm settle
    mkfs.ext4 -q -F -b 4096 -E lazy_itable_init=0 /dev/${disk}p1; mount -o dax /dev/${disk}p1 /mnt/parted"
  fill /mnt/parted
  mark_bad "$disk" $((4096 + $(sector_of /mnt/parted/b/g42 4096))) 8
  mark_bad "$disk" $((4096 + $(sector_of /mnt/parted/a/deep 0))) 1
  mark_bad "$disk" $((4096 + 600000)) 8
  mark_bad "$disk" 900000 1
  mark_bad "$disk" $((4096 + $(sector_of /mnt/parted/b/g50 0))) 2
  start_holder 'open("/mnt/parted/b/g50")'
  on_node 'rm /mnt/parted/b/g50'

  run hits_in parted
  stop_holder
  expect_lines "parted file /mnt/parted/b/g42 4096 4096" "parted metadata /mnt/parted/a/deep 512 the directory" \
    "parted free 4096" "parted unknown 512 outside the partitions: the partition table, or unused space" \
    "parted unknown 1024 no file was found there, but some files could not be checked"
}

@test "ext4 with a damaged inode table is not searched, and an unmounted filesystem is not called free" {
  local disk table
  disk=$(disk parted)
  table=$(on_node "dumpe2fs /dev/${disk}p1 2>/dev/null" | awk '/Inode table at/ && !seen++ {print $4 + 0}')
  mark_bad "$disk" $((4096 + (table + 100) * 8)) 1

  run hits_in parted
  expect_text "parted metadata 512 inodes" "parted unknown 4096 the files weren't searched"

  on_node 'umount /mnt/parted'
  run hits_in parted
  expect_text "no filesystem on /dev/${disk}p1 is mounted"
  expect_no_text "parted free"
}

@test "a file is found through a striped LVM volume" {
  local left right marker=0123456789-the-marker offset
  left=$(disk left) right=$(disk right)
  on_node "vgcreate -q -y vg /dev/$left /dev/$right; lvcreate -q -y -n first -L 16M vg; lvcreate -q -y -n lv -i 2 -I 64k -L 32M vg
    mkfs.ext4 -q -F -b 4096 /dev/vg/lv; mount /dev/vg/lv /mnt/left"
  fill /mnt/left
  on_node "printf $marker | dd of=/mnt/left/b/g33 bs=512 seek=70 conv=notrunc,fsync status=none"
  for disk in "$left" "$right"; do
    offset=$(on_node "dd if=/dev/$disk bs=1M count=40 iflag=direct status=none | grep -abo $marker || true")
    [ -z "$offset" ] || mark_bad "$disk" $((${offset%%:*} / 512)) 1
  done

  run hits_in 'left|right'
  [[ $output =~ ^(left|right)\ file\ /mnt/left/b/g33\ 35840\ 512$ ]]
}
