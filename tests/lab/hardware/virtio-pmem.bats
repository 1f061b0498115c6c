#!/usr/bin/env bats
# virtio-pmem: each region is one fsdax namespace, with neither a label nor a UUID.

load ../support/helpers

setup_file() {
  new_node --virtio-pmem
}

teardown_file() {
  lab stop "$NODE"
}

@test "each device gets its filesystem, and a second run changes nothing" {
  run playbook provision
  expect_status 0
  for index in 0 1; do
    on_node "findmnt -no FSTYPE,OPTIONS /mnt/pmem$index | grep -q '^xfs .*dax=always'"
    plant "/mnt/pmem$index/file" "$index"
  done
  run playbook provision
  expect_status 0
  expect_text "changed=0"
}

@test "after a reboot the files are in their places, and a run still changes nothing" {
  lab reboot "$NODE"
  for index in 0 1; do expect_planted "/mnt/pmem$index/file" "$index"; done
  run playbook provision
  expect_status 0
  expect_text "changed=0"
}
