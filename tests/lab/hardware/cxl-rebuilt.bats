#!/usr/bin/env bats
# Somebody rebuilds daxready's CXL region with another granularity, and the node crashes. The tests are one story.

load ../support/helpers
load ../support/cxl

assemble_by_hand() {
  on_node "cxl create-region --decoder decoder0.0 --type pmem --granularity $1 \
    --memdevs $(memdev 0x1001) $(memdev 0x1002) >/dev/null; udevadm settle; ${2:+udevadm wait --timeout=60 $2}"
}

stop_by_hand() {
  on_node 'umount --quiet /mnt/theirs || true; ndctl disable-namespace all; cxl destroy-region --force all'
}

setup_file() {
  new_cxl_node
  declare_variables <<'YAML'
pmem_cxl_regions: [{name: fast, type: pmem, serials: [0x1001, 0x1002]}]
pmem_namespaces: []
YAML
  playbook provision
  expect_regions 'pmem 256 0x1001 0x1002'
  stop_by_hand
  # With 512 in place of 256, the namespace and its superblock look right, and the files are scrambled.
  assemble_by_hand 512
  on_node 'ndctl create-namespace --name theirs >/dev/null; mkdir /mnt/theirs
    mkfs.ext4 -q -b 4096 -E stride=512,nodiscard -J size=4 -N 1024 /dev/pmem0
    echo "/dev/pmem0 /mnt/theirs ext4 dax,noinit_itable,nofail,x-systemd.device-timeout=30 0 0" >>/etc/fstab
    mount /mnt/theirs'
  plant /mnt/theirs/planted
}

teardown_file() {
  lab stop "$NODE"
}

@test "after the crash, neither the boot nor a run assembles it, and no byte changes" {
  on_node 'umount /mnt/theirs'
  before=$(checksums '*')
  power_cycle
  expect_regions
  run on_node 'journalctl --boot --unit daxready-cxl'
  expect_text "Nothing says with which geometry"
  run playbook provision -e pmem_allow_destroy=all
  expect_refusal cxl-geometry-unknown
  expect_regions
  [ "$(checksums '*')" = "$before" ]
}

@test "assembled by hand as the refusal says, it is adopted, and comes back after another crash" {
  assemble_by_hand 512 /dev/pmem0
  run playbook provision
  expect_status 0
  power_cycle
  expect_regions 'pmem 512 0x1001 0x1002'
  expect_planted /mnt/theirs/planted
}

@test "a region that is already there with a wrong granularity is disabled before its mount starts" {
  on_node 'systemctl mask --runtime mnt-theirs.mount'
  stop_by_hand
  # Not the media: the kernel writes its page map there whenever it enables the namespace.
  before=$(checksums labels)
  assemble_by_hand 256 /dev/pmem0
  run on_node 'systemctl restart daxready-cxl || journalctl --boot --unit daxready-cxl'
  expect_text "It is disabled"
  on_node 'test ! -e /dev/pmem0; systemctl unmask --runtime mnt-theirs.mount'
  [ "$(checksums labels)" = "$before" ]
  run on_node 'systemctl show --property=Before daxready-cxl; systemctl show --property=After mnt-theirs.mount'
  [ "$(grep -c local-fs-pre.target <<<"$output")" = 2 ]
  power_cycle
  expect_planted /mnt/theirs/planted
}
