#!/usr/bin/env bats
# A blank node, with no variables.

load ../support/helpers

setup_file() {
  blank_node
}

snapshot() {
  on_node 'ndctl list -DRNi; ndctl read-labels all 2>/dev/null | cksum; cat /etc/fstab /proc/mounts
    ls -A /mnt /etc/udev/rules.d; ls -d /var/lib/daxready /usr/sbin/pmem-validate 2>&1 || true'
}

@test "--check on a blank node prints the whole plan and changes nothing" {
  before=$(snapshot)
  run playbook site --check --diff
  expect_status 0
  expect_text "initialise the labels of region" "create namespace data0" "create namespace data1" \
    "fsdax, 4 GiB (3.94 GiB usable)" "make XFS on data1" "write the fstab line of data0" "mount data1 at /mnt/pmem1"
  [ "$(snapshot)" = "$before" ]
  [ ! -e "$BATS_FILE_TMPDIR/reports" ]
}

@test "a blank node that lacks its tools ends certified" {
  on_node 'dpkg --purge ndctl xfsprogs bats >/dev/null'
  run playbook site
  expect_status 0
  expect_text "install the packages that provide mkfs.xfs, ndctl, xfs_io" "(estimated)"
  expect_certified
  on_node 'pmem-bench --help >/dev/null'
}

@test "ndctl, xfs_info, xfs_io and findmnt agree" {
  for index in 0 1; do
    run on_node "ndctl list -N --numa-node=$index; xfs_info /mnt/pmem$index; findmnt -no OPTIONS /mnt/pmem$index
      touch /mnt/pmem$index/file; xfs_io -c extsize /mnt/pmem$index/file"
    expect_status 0
    expect_text "\"name\":\"data$index\"" '"mode":"fsdax"' '"align":2097152' \
      "isize=2048" "sunit=512" "swidth=512 blks" "reflink=0" "noatime,nodiratime" "dax=always" \
      "[2097152] /mnt/pmem$index/file"
  done
}

@test "nothing can write into a bare mount point" {
  run on_node 'umount /mnt/pmem1; echo >/mnt/pmem1/stray'
  expect_status 1
  expect_text "Operation not permitted"
  on_node 'mount /mnt/pmem1; test -e /mnt/pmem1/file'
}
