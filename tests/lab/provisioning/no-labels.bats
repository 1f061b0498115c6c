#!/usr/bin/env bats
# DIMMs without a label area. The second one comes first in the hardware's order, and is added later.

load ../support/helpers

setup_file() {
  new_node --no-labels --module-size 1024 --without-module 0
  playbook provision
  plant /mnt/pmem0/first
  on_node sync
  lab cut-power "$NODE"
  lab start "$NODE"
  playbook provision
  plant /mnt/pmem1/second
}

teardown_file() {
  lab stop "$NODE"
}

reinstall() {
  on_node sync
  lab reinstall "$NODE"
}

@test "after a reinstall, each mount has its own data" {
  reinstall
  run playbook site
  expect_status 0
  expect_certified
  expect_planted /mnt/pmem0/first
  expect_planted /mnt/pmem1/second
}

@test "a repeated teardown of one namespace leaves the other" {
  declare_variables <<<'pmem_namespaces: [{name: data1, regions: 1}]'
  run playbook teardown -e pmem_allow_destroy=data1
  expect_status 0
  run playbook teardown -e pmem_allow_destroy=data1
  expect_status 0
  expect_text "changed=0"
  run ! on_node 'mountpoint /mnt/pmem1'
  expect_planted /mnt/pmem0/first
}

@test "a devdax keeps its name through a reinstall" {
  declare_variables <<<'pmem_namespaces: [{name: data0, regions: 0, mount: /mnt/pmem0}, {name: heap, regions: 1, mode: devdax}]'
  playbook provision
  store_unsynced /dev/daxready/heap object
  reinstall
  run playbook provision
  expect_status 0
  [ "$(load_stored /dev/daxready/heap)" = object ]
  expect_planted /mnt/pmem0/first
}

@test "a run that has lost its variables is refused, and the node keeps its layout" {
  declare_variables </dev/null
  record=$(on_node 'cat /var/lib/daxready/layout.json')
  run playbook site
  expect_status 2
  expect_words "This node was set up with pmem_namespaces, which this run doesn't have"
  [ "$(on_node 'cat /var/lib/daxready/layout.json')" = "$record" ]
  run playbook validate
  expect_status 0
  expect_certified
}
