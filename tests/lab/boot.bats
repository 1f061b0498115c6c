#!/usr/bin/env bats
# No run leaves anything that stops the next boot. The tests are one story, with two reboots.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load helpers
load validator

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
  on_bench "$(cat "$BATS_TEST_DIRNAME/boot-stacks.bash")
    build_stacks"
  for name in "${STACKED[@]}"; do plant "/mnt/$name/file" "$name"; done
}

teardown_file() {
  lab stop "$NODE"
}

close_stacks() {
  on_node 'umount /mnt/{lvm,md,luks,logged,unit}
    vgchange -qq --activate n fast; mdadm --quiet --stop --scan; cryptsetup close vault; udevadm settle'
}

expect_clean_boot() {
  run on_node 'systemctl is-system-running --wait || true; systemctl is-active local-fs.target; journalctl --boot --quiet'
  expect_status 0
  expect_no_text "ordering cycle"
  expect_no_text "emergency.target"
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

@test "mount options that could hang the boot, or make a loop in it, are refused" {
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: patient, regions: 1, size: 640MiB, mount_options: [x-systemd.device-timeout=0]}
  - {name: circular, regions: 1, size: 640MiB, mount_options: [x-systemd.requires=ssh.service]}
YAML
  run playbook provision
  expect_status 2
  expect_words "x-systemd.device-timeout=0 could hang the boot" "x-systemd.requires=ssh.service could make the mount wait"
  on_node '! grep daxready /etc/fstab'
}

@test "with the options that are allowed, the node boots without its memory" {
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: data, regions: 1, mount_options: [x-systemd.device-timeout=5s, x-systemd.before=ssh.service]}
YAML
  run playbook provision
  expect_status 0
  on_node sync
  lab cut-power "$NODE"
  lab start --without-module 1 "$NODE"
  expect_clean_boot
  run on_node 'touch /mnt/data/stray'
  expect_text "Operation not permitted"
}
