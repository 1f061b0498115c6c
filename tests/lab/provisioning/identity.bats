#!/usr/bin/env bats
# Identity lives on the media: it survives an export, a reinstalled system and a missing neighbour.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers

setup_file() {
  labelled_node
  playbook provision
  plant /mnt/pmem0/zero
  plant /mnt/pmem1/one
}

teardown_file() {
  lab stop "$NODE"
}

@test "with fstab and daxready's files gone, a run restores the mounts" {
  forget_default_mounts
  run playbook provision
  expect_status 0
  expect_planted /mnt/pmem0/zero
  expect_planted /mnt/pmem1/one
}

@test "with the variables that export.yml writes, no storage changes" {
  before=$(on_node 'ndctl list -N; cat /etc/fstab; grep pmem /proc/self/mountinfo')
  run playbook export
  expect_status 0
  run playbook provision -e "@exported/$NODE.yml" -e pmem_allow_destroy=all
  expect_status 0
  expect_words "pmem_allow_destroy lists all, which this run doesn't need"
  [ "$(on_node 'ndctl list -N; cat /etc/fstab; grep pmem /proc/self/mountinfo')" = "$before" ]
}

@test "with a module missing the node boots, keeps the other's data in place, and is not certified" {
  fstab=$(on_node 'sync; cat /etc/fstab')
  lab cut-power "$NODE"
  lab start --without-module 0 "$NODE"
  expect_planted /mnt/pmem1/one
  run ! on_node 'touch /mnt/pmem0/stray'
  run playbook site -e "@exported/$NODE.yml"
  expect_status 2
  expect_words "Region 0 on socket 0, which held data0, is missing"
  grep -q '"verdict": "failed"' "$BATS_FILE_TMPDIR/reports/$NODE.json"
  [ "$(on_node 'cat /etc/fstab')" = "$fstab" ]
  [ "$(on_node 'ndctl list -Ni | grep \"name\" | xargs')" = name:data1 ]
  expect_planted /mnt/pmem1/one
}
