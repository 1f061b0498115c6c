#!/usr/bin/env bats
# repair.yml records which files a media error hit, and clears it only with consent.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers
load ../support/repair

# Ansible must not take this name for a template.
ODD='/mnt/index/b/{{ 6 * 7 }} x'

setup_file() {
  labelled_node
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: table, regions: 0, size: 1GiB}
  - {name: index, regions: 1, size: 256MiB, filesystem: ext4}
YAML
  playbook provision
  on_node "mkdir /mnt/index/b; head -c 64K /dev/urandom >'$ODD'"
  fill /mnt/table
  fill /mnt/index
  on_node "cp /mnt/table/a/deep/f42 /root/table.backup; cp '$ODD' /root/index.backup"
  mark_bad "$(disk_of table)" "$(sector_of /mnt/table/a/deep/f42 8192)" 8
  mark_bad "$(disk_of index)" "$(sector_of "$ODD" 1024)" 1
}

teardown() {
  stop_holder
  on_node 'rm -f /usr/local/sbin/ndctl'
}

errors_and_mounts() {
  on_node 'cat /sys/block/pmem*/badblocks'
  mounts_and_fstab
}

# expect_zeroed FILE BACKUP OFFSET LENGTH: the file differs from its backup by zeros in just that range.
expect_zeroed() {
  on_node "cp '$2' /run/expected; dd if=/dev/zero of=/run/expected bs=1 seek=$3 count=$4 conv=notrunc status=none
    cmp '$1' /run/expected"
}

@test "--check names the files and says what it would clear, and changes nothing" {
  before=$(errors_and_mounts)
  run playbook repair --check --diff -e pmem_allow_clear_errors=table
  expect_status 0
  expect_words "the file /mnt/table/a/deep/f42, bytes 8192 to 12287" "clear 4 KiB of media errors in table"
  [ "$(errors_and_mounts)" = "$before" ]
  [ ! -e "$BATS_FILE_TMPDIR/reports" ]
  on_node 'test ! -e /var/lib/daxready/damage.json'
}

@test "without its own consent, those files and no others are recorded, and nothing is cleared" {
  before=$(errors_and_mounts)
  run playbook repair -e pmem_allow_destroy=all
  expect_status 2
  expect_words "the file $ODD, bytes 1024 to 1535"
  [ "$(damage_record)" = "found /mnt/table/a/deep/f42 $ODD" ]
  grep -q 'pmem_allow_clear_errors=table' "$BATS_FILE_TMPDIR/reports/$NODE.json"
  [ "$(errors_and_mounts)" = "$before" ]
}

@test "nothing is cleared if the damage can't be recorded" {
  before=$(errors_and_mounts)
  touch "$BATS_TEST_TMPDIR/file"
  run playbook repair -e pmem_allow_clear_errors=table -e pmem_scrub=false -e "pmem_report_dir=$BATS_TEST_TMPDIR/file"
  expect_status 2
  expect_words "be recorded in"
  [ "$(errors_and_mounts)" = "$before" ]
}

@test "while one namespace is in use, neither is cleared" {
  before=$(errors_and_mounts)
  start_holder 'open("/mnt/index/b/g01")'
  run playbook repair -e pmem_allow_clear_errors=table,index -e pmem_scrub=false
  expect_status 2
  expect_words "index is in use by" "$(holder_pid)"
  [ "$(errors_and_mounts)" = "$before" ]
}

@test "a run that is killed with the namespace in raw mode is finished by the next, and the node certifies" {
  kill_when_raw
  run playbook repair -e pmem_allow_clear_errors=table,index -e pmem_scrub=false
  expect_status 2
  on_node '! mountpoint -q /mnt/table'

  run playbook repair -e pmem_allow_clear_errors=table,index
  expect_status 0
  expect_certified
  [ "$(damage_record | tail -1)" = "cleared $ODD" ]
  [ "$(changed_files index)" = "$ODD" ]
  expect_zeroed "$ODD" /root/index.backup 1024 512
  run on_node 'pmem-validate --passive'
  expect_words "data was lost" "/mnt/table/a/deep/f42" "$ODD"
}

@test "the files of an unmounted XFS are named too, and only the recorded bytes change" {
  mark_bad "$(disk_of table)" "$(sector_of /mnt/table/a/deep/f42 8192)" 8
  on_node 'umount /mnt/table'
  run playbook repair -e pmem_allow_clear_errors=table -e pmem_scrub=false -e pmem_validate_passive=true
  [ "$(damage_record | tail -1)" = "cleared /mnt/table/a/deep/f42" ]
  on_node 'test ! -e /run/daxready-search; mountpoint -q /mnt/table || mount /mnt/table'
  [ "$(changed_files table)" = /mnt/table/a/deep/f42 ]
  expect_zeroed /mnt/table/a/deep/f42 /root/table.backup 8192 4096
}

@test "the warning lasts until it is acknowledged" {
  run on_node 'pmem-validate --passive --keep'
  expect_words "data was lost"
  on_node 'pmem-validate --passive --acknowledge data-lost'
  run on_node 'pmem-validate --passive'
  expect_status 0
  expect_no_text "data was lost"
}

@test "a filesystem that has lost metadata stays unmounted until it has been repaired" {
  disk=$(disk_of index)
  mark_bad "$disk" "$(sector_of /mnt/index/a/deep 0)" 1
  run playbook repair -e pmem_allow_clear_errors=index -e pmem_scrub=false
  expect_status 2
  expect_words "no check has passed" "e2fsck -f /dev/$disk"
  on_node '! mountpoint -q /mnt/index'

  on_node "e2fsck -f -y /dev/$disk || [ \$? = 1 ]"
  run playbook repair -e pmem_scrub=false -e pmem_validate_passive=true
  expect_status 0
  on_node 'mountpoint -q /mnt/index'
}
