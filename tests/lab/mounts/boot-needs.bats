#!/usr/bin/env bats
# What the next boot needs is not removed, however indirectly it is needed. The tests are one story, with a reboot.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers
load ../support/validator

STACKED=(lvm md luks logged unit)

setup_file() {
  labelled_node
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: volume, regions: 0, size: 128MiB, filesystem: none}
  - {name: stripe, size: 128MiB, filesystem: none}
  - {name: secret, regions: 0, size: 128MiB, filesystem: none}
  - {name: log, regions: 0, size: 128MiB, filesystem: none}
  - {name: plain, regions: 0, size: 128MiB, filesystem: none}
YAML
  playbook provision
  on_bench "$(cat "$ROOT/tests/lab/support/boot-stacks.bash")
    build_stacks"
  for name in "${STACKED[@]}"; do plant "/mnt/$name/file" "$name"; done
}

close_stacks() {
  on_node 'umount /mnt/{lvm,md,luks,logged,unit}
    vgchange -qq --activate n fast; mdadm --quiet --stop --scan; cryptsetup close vault; udevadm settle'
}

@test "consent doesn't remove what the boot needs through inactive LVM, md or LUKS, a log device or a unit" {
  close_stacks
  before=$(on_node 'cat /etc/fstab; ndctl list -Ni')
  run playbook teardown -e pmem_allow_destroy=all
  expect_status 2
  expect_words "Line 2 of /etc/fstab mounts /dev/fast/wal at /mnt/lvm, through the LVM volume group fast" \
    "may be inside the md array $NODE:striped, which is not active" \
    "Line 1 of /etc/crypttab opens vault" \
    "sets up /mnt/logged with logdev=/dev/daxready/log" \
    "The systemd unit mnt-unit.mount mounts"
  [ "$(on_node 'cat /etc/fstab; ndctl list -Ni')" = "$before" ]
}

@test "the node boots, and mounts them all" {
  lab reboot "$NODE"
  expect_clean_boot
  for name in "${STACKED[@]}"; do expect_planted "/mnt/$name/file" "$name"; done
}

@test "once the boot no longer needs them, they are removed" {
  close_stacks
  on_node 'sed -i "\| /mnt/|d" /etc/fstab; rm /etc/crypttab; systemctl disable --quiet mnt-unit.mount'
  run playbook teardown -e pmem_allow_destroy=all
  expect_status 0
  [ "$(on_node 'ndctl list -N | grep \"name\" | xargs')" = name:tenant ]
}
