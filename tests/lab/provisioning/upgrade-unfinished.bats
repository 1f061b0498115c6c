#!/usr/bin/env bats
# A node that release 1.1.0 left with system RAM, a reboot test that waits, a killed repair and a report's history.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers
load ../support/repair

RELEASE=86c3c5a

setup_file() {
  local release
  release=$(unpack_release "$RELEASE")
  new_node --ram-tier
  lab blank --labelled "$NODE"
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: table, regions: 0, size: 640MiB}
  - {name: heap, regions: 0, mode: devdax, size: 128MiB, owner: tester}
  - {name: tier, regions: 1, mode: system-ram, size: 512MiB}
pmem_validate_scratch: heap
pmem_validate_timeout: 300
YAML
  COLLECTION=$release playbook site
  store_unsynced /dev/daxready/heap precious
  fill /mnt/table
  COLLECTION=$release run playbook acceptance -e pmem_allow_reboot=deferred
  expect_words "The test patterns are stored"

  mark_bad "$(disk_of table)" "$(sector_of /mnt/table/a/deep/f42 8192)" 8
  lab shell "$NODE" 'install /dev/stdin /usr/local/sbin/ndctl' <<'SHELL'
#!/bin/sh
/usr/bin/ndctl "$@" || exit
[ "$1" != enable-namespace ] || { rm "$0"; kill -KILL $PPID; }
SHELL
  COLLECTION=$release run playbook repair -e pmem_allow_clear_errors=table -e pmem_scrub=false
  expect_status 2
  on_node '! mountpoint -q /mnt/table'
  runs_in_history >"$BATS_FILE_TMPDIR/runs"
}

teardown_file() {
  lab stop "$NODE"
}

runs_in_history() {
  gzip -dc "$BATS_FILE_TMPDIR/reports/history.json.gz" | python3 -c '
import json, sys
for run in json.load(sys.stdin)["runs"]:
    print(json.dumps(run, sort_keys=True))'
}

movable_blocks() {
  on_node 'grep -lx Movable /sys/devices/system/memory/memory*/valid_zones | wc -l'
}

@test "site.yml leaves the killed repair to repair.yml, whatever consent it has" {
  run playbook site -e pmem_allow_destroy=all
  expect_status 2
  expect_words "repair.yml"
  expect_no_text DESTROY
}

@test "repair.yml finishes it, and only the damaged file has changed" {
  run playbook repair -e pmem_allow_clear_errors=table -e pmem_validate_passive=true
  on_node 'mountpoint -q /mnt/table'
  [[ $(changed_files table) =~ ^(/mnt/table/a/deep/f42)?$ ]]
  [ "$(damage_record | head -1)" = "found /mnt/table/a/deep/f42" ]
}

@test "provisioning keeps the RAM, and after a reboot it is back and acceptance.yml finishes the old test" {
  before=$(movable_blocks)
  [ "$before" -ge 2 ]
  playbook provision
  [ "$(movable_blocks)" = "$before" ]
  lab reboot "$NODE"
  run playbook acceptance -e pmem_acknowledge=data-lost
  expect_status 0
  expect_certified
  [ "$(movable_blocks)" = "$before" ]
  [ "$(load_stored /dev/daxready/heap)" = precious ]
  [ -z "$(on_node 'find /mnt /var/lib/daxready /etc/systemd/system -name "*acceptance*"')" ]
}

@test "site.yml then has nothing to do" {
  run playbook site
  expect_status 0
  expect_certified
  expect_text "changed=0"
}

@test "the report's history still has the earlier release's runs" {
  [ -s "$BATS_FILE_TMPDIR/runs" ]
  [ -z "$(comm -23 <(sort "$BATS_FILE_TMPDIR/runs") <(runs_in_history | sort))" ]
  [ "$(runs_in_history | wc -l)" -gt "$(wc -l <"$BATS_FILE_TMPDIR/runs")" ]
}
