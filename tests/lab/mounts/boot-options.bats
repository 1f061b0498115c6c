#!/usr/bin/env bats
# No mount option that daxready accepts can stop a boot.

load ../support/helpers

setup_file() {
  labelled_node
}

teardown_file() {
  lab stop "$NODE"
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
  run on_node 'echo >/mnt/data/stray'
  expect_text "Operation not permitted"
}
