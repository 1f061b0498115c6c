#!/usr/bin/env bats
# One byte that no sample finds is enough to need consent.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers
load ../support/validator

teardown() {
  on_node 'rm -f /usr/local/sbin/mkfs.xfs'
}

@test "after mkfs has failed, one byte that someone writes needs consent" {
  labelled_node
  declare_variables <<<'pmem_namespaces: {name: late, regions: 0, size: 640MiB}'
  on_node 'ln -s /bin/false /usr/local/sbin/mkfs.xfs'
  run playbook provision
  expect_status 2
  on_node 'rm /usr/local/sbin/mkfs.xfs'
  device=$(on_bench 'device_of late')
  write_byte "$device" "$BETWEEN_SAMPLES"
  run playbook provision
  expect_status 2
  expect_consent_asked_for late
  expect_byte "$device" "$BETWEEN_SAMPLES"
}

@test "one byte in the middle of a new module needs consent" {
  blank_node
  device=$(on_node 'echo /dev/$(ndctl list -N --numa-node=0 | grep -o "pmem[0-9.]*")')
  middle=$((2 << 30 | BETWEEN_SAMPLES))
  write_byte "$device" "$middle"
  declare_variables <<<'pmem_namespaces: {name: data, regions: 0}'
  run playbook provision
  expect_status 2
  expect_consent_asked_for data
  expect_byte "$device" "$middle"
}
