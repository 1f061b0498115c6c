#!/usr/bin/env bats
# All three modes on both regions, through a second run, a reboot and a power cut.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers

setup_file() {
  labelled_node
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: journal, mode: sector, size: 25%, filesystem: ext4, mount: "/mnt/it's a journal {index}/"}
  - {name: heap, mode: DEVDAX, size: 1 gb, owner: tester, group: 4242, permissions: "0660"}
  - {name: data, owner: tester, permissions: "0750"}
YAML
}

expect_layout() {
  run on_node 'stat -L -c "%n %U %g %a %F" /dev/daxready/heap? /mnt/data?
    findmnt -rno TARGET,FSTYPE -t xfs,ext4; ndctl list -N | grep -c "\"name\""'
  expect_text "/dev/daxready/heap0 tester 4242 660 character" "/dev/daxready/heap1 tester 4242 660 character" \
    "/mnt/data0 tester 0 750" "/mnt/data1 tester 0 750" "/mnt/data0 xfs" "/mnt/data1 xfs" \
    "/mnt/it's\\x20a\\x20journal\\x200 ext4" "/mnt/it's\\x20a\\x20journal\\x201 ext4"
  [ "${lines[-1]}" = 6 ]
}

@test "all three modes are provisioned and certified in at most 5 remote calls" {
  run playbook site -vvv
  expect_status 0
  expect_remote_calls_at_most 5
  expect_certified
  expect_layout
}

@test "a second run changes nothing, in one remote call" {
  plant /mnt/data1/planted
  run playbook site -vvv
  expect_status 0
  expect_text "changed=0"
  expect_remote_calls_at_most 1
}

@test "a store through DAX survives a power cut, and one through the page cache does not" {
  store_unsynced /dev/daxready/heap0 on-heap0
  store_unsynced /dev/daxready/heap1 on-heap1
  # The same filesystem recipe on both, so that only the dax option differs. Writeback must not win the race.
  on_node 'umount /mnt/data1; mount -o noatime,dax=never "$(findfs "$(findmnt -sno SOURCE /mnt/data1)")" /mnt/data1
    for index in 0 1; do head -c 2M /dev/zero >/mnt/data$index/mapped; done
    sync; echo 0 >/proc/sys/vm/dirty_writeback_centisecs'
  store_unsynced /mnt/data0/mapped survivor
  store_unsynced /mnt/data1/mapped survivor
  lab cut-power "$NODE"
  lab start "$NODE"
  [ "$(load_stored /mnt/data0/mapped)" = survivor ]
  [ "$(load_stored /mnt/data1/mapped)" = "" ]
}

@test "after the boot the mounts, links and data are there, and the node certifies" {
  expect_layout
  expect_planted /mnt/data1/planted
  [ "$(load_stored /dev/daxready/heap0)" = on-heap0 ]
  [ "$(load_stored /dev/daxready/heap1)" = on-heap1 ]
  run on_node pmem-validate
  expect_status 0
}
