#!/usr/bin/env bats
# Goals and reboots, with the real ipmctl on simulated modules. The tests are one story, with two reboots.

load ../support/helpers
load ../support/optane

setup_file() {
  factory_node
}

@test "factory state: --check shows the goals and writes nothing, and without consent to reboot nothing is written" {
  before=$(boot_and_modules)
  [ -z "$(on_node 'ndctl list --regions --idle')" ]

  run playbook provision --check --diff -e pmem_allow_reboot=true
  expect_status 0
  expect_words "write a goal for socket 0" "write a goal for socket 1" "a region of 4 GiB" data1

  run playbook provision
  expect_status 2
  expect_text "A reboot is needed" pmem_allow_reboot
  expect_untouched_since "$before"
}

@test "from the factory state to certified in one run" {
  declare_variables <<<'pmem_allow_reboot: true'
  first_boot=$(boot_id)
  run playbook site
  expect_status 0
  [ "$(boot_id)" != "$first_boot" ]
  expect_certified
  expect_regions 0:4 1:4
  run on_node 'findmnt -no OPTIONS /mnt/pmem0; findmnt -no OPTIONS /mnt/pmem1; ndctl list --namespaces'
  expect_status 0
  expect_text dax=always '"name":"data0"' '"name":"data1"'
}

@test "a second run changes nothing and doesn't reboot" {
  before=$(boot_and_modules)
  run playbook site
  expect_status 0
  expect_text "changed=0"
  expect_untouched_since "$before"
}

@test "pmem_info joins modules, regions and mounts to sockets" {
  run ansible -i "$BATS_FILE_TMPDIR/inventory.json" "$NODE" --check -m daxready.pmem.pmem_info --tree "$BATS_TEST_TMPDIR" </dev/null 3>&-
  expect_status 0
  python3 - "$BATS_TEST_TMPDIR/$NODE" <<'PYTHON'
import json, sys
info = json.load(open(sys.argv[1]))
assert [(m["socket"], m["firmware"], m["dev"][:4]) for m in info["modules"]] == [(s, "01.02.00.5446", "nmem") for s in (0, 1)]
assert [(n["name"], n["socket"]) for n in info["namespaces"]] == [("data0", 0), ("data1", 1)]
assert [m["path"] for m in info["mounts"]] == ["/mnt/pmem0", "/mnt/pmem1"]
assert not info["unknown"] and not info["changed"]
PYTHON
}

@test "a region change over data is refused, and --check with consent leaves configuration and labels byte for byte" {
  plant /mnt/pmem0/kept
  plant /mnt/pmem1/given-up
  declare_variables <<'YAML'
pmem_region_mode: appdirect
pmem_reserved_percent: {1: 75}
pmem_allow_reboot: deferred
YAML
  before=$(boot_and_modules)
  run playbook provision
  expect_status 2
  expect_text data1 pmem_allow_destroy

  run playbook provision --check --diff -e '{"pmem_allow_destroy": ["socket:1"]}'
  expect_status 0
  expect_words "write a goal for socket 1" "a region of 1 GiB"
  expect_untouched_since "$before"
  expect_planted /mnt/pmem0/kept
  expect_planted /mnt/pmem1/given-up
}

@test "with consent and a deferred reboot, the goal is written once and the node waits" {
  first_boot=$(boot_id)
  run playbook site -e '{"pmem_allow_destroy": ["socket:1"]}'
  expect_status 0
  grep -q reboot-required "$BATS_FILE_TMPDIR/reports/$NODE.json"
  [ "$(boot_id)" = "$first_boot" ]
  run on_node 'ndctl list --namespaces; cat /etc/fstab'
  expect_text data0
  expect_no_text data1
  expect_no_text /mnt/pmem1

  before=$(boot_and_modules)
  run playbook provision
  expect_status 0
  expect_text "1 reboot required"
  expect_untouched_since "$before"
}

@test "after somebody else's reboot the next run carries on, and the other socket has its data" {
  lab reboot "$NODE"
  boot=$(boot_id)
  run playbook site
  expect_status 0
  [ "$(boot_id)" = "$boot" ]
  expect_certified
  expect_regions 0:4 1:1
  expect_planted /mnt/pmem0/kept
  on_node 'mountpoint -q /mnt/pmem1; test ! -e /mnt/pmem1/given-up'
}
