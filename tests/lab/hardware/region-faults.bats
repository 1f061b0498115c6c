#!/usr/bin/env bats
# A rejected goal and a replaced module, with the real ipmctl on simulated modules. The tests are one story.

load ../support/helpers
load ../support/optane

setup_file() {
  factory_node
}

# The next group expects the node's first modules.
teardown_file() {
  lab stop "$NODE"
}

@test "a goal that the BIOS rejects gets one reboot, however often the playbook runs" {
  declare_variables <<<'pmem_allow_reboot: true'
  lab optane "$NODE" --bios reject
  first_boot=$(boot_id)
  run playbook provision
  expect_status 2
  expect_words "The BIOS did not apply" "insufficient resources" /var/lib/daxready/goal.json
  [ "$(boot_id)" != "$first_boot" ]

  before=$(boot_and_modules)
  run playbook provision
  expect_status 2
  expect_text "The BIOS did not apply"
  expect_untouched_since "$before"
}

@test "once the cause is mended, the documented remedy ends certified" {
  lab optane "$NODE" --bios apply
  on_node 'rm /var/lib/daxready/goal.json'
  declare_variables <<<'{pmem_allow_reboot: true, pmem_region_mode: appdirect}'
  run playbook site -e '{"pmem_allow_destroy": ["socket:0", "socket:1"]}'
  expect_status 0
  expect_certified
  expect_regions 0:4 1:4
}

@test "with a replaced module the node boots, is not certified, and is not changed without consent" {
  plant /mnt/pmem0/kept
  plant /mnt/pmem1/lost
  on_node sync
  lab cut-power "$NODE"
  lab replace-module "$NODE" 1
  lab start "$NODE"
  expect_regions 0:4
  on_node '! touch /mnt/pmem1/bare 2>/dev/null'

  before=$(boot_and_modules)
  run playbook validate
  expect_status 2
  run playbook provision
  expect_status 2
  expect_words pmem_allow_destroy
  expect_untouched_since "$before"
  expect_planted /mnt/pmem0/kept
}

@test "with consent the new module gets its region and mount, and the other socket keeps its data" {
  # QEMU's spare has a slot number of its own, so the old slot looks empty. On a real server it would not.
  run playbook site -e '{"pmem_allow_destroy": ["socket:1"]}' -e pmem_acknowledge=module-missing
  expect_status 0
  expect_certified
  expect_regions 0:4 1:4
  expect_planted /mnt/pmem0/kept
  on_node 'mountpoint -q /mnt/pmem1; test ! -e /mnt/pmem1/lost'
}
