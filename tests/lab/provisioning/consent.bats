#!/usr/bin/env bats
# Data that has no signature, or has lost it, is not taken for free space.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers
load ../support/validator

FILESYSTEMS='
  - {name: table, regions: 0, size: 640MiB}
  - {name: index, regions: 0, size: 128MiB, filesystem: ext4}
  - {name: guest, regions: 0, size: 128MiB, filesystem: ext4}'
APPLICATIONS='
  - {name: old, regions: 1, size: 1GiB, filesystem: none}
  - {name: cache, regions: 1, size: 1GiB, filesystem: none}'

setup_file() {
  labelled_node
  declare_variables <<<"pmem_namespaces: $FILESYSTEMS $APPLICATIONS"
  playbook provision
}

teardown() {
  stop_holder
}

@test "a filesystem whose first MiB is lost is not formatted, nor is a device mounted that a process holds" {
  for name in table index guest; do plant "/mnt/$name/file" "$name"; done
  on_bench 'umount /mnt/table /mnt/index /mnt/guest
    for name in table index; do
      head -c 1M "$(device_of $name)" >/run/$name.head
      dd if=/dev/zero of="$(device_of $name)" bs=1M count=1 conv=fsync status=none
    done'
  start_holder "open(\"$(on_bench 'device_of guest')\", \"r+b\")"
  run playbook provision
  expect_status 2
  expect_words xfs_repair e2fsck "is in use by process $(holder_pid) (python3)"
  on_node '! grep /dev/pmem /proc/mounts'
}

@test "once they are repaired and let go, they are mounted with their files" {
  on_bench 'for name in table index; do dd if=/run/$name.head of="$(device_of $name)" conv=fsync status=none; done
    udevadm settle'
  run playbook provision
  expect_status 0
  for name in table index guest; do expect_planted "/mnt/$name/file" "$name"; done
}

@test "an application's namespace, and a disabled one that is named like daxready's unfinished work, need consent" {
  for name in old cache; do write_byte "/dev/daxready/$name" "$BETWEEN_SAMPLES"; done
  on_bench 'new_namespace 1 heap.new --size 128M'
  plant /run/heap.new
  on_bench 'ndctl disable-namespace "$(namespace_of heap.new)" 2>/dev/null'
  declare_variables <<YAML
pmem_namespaces: $FILESYSTEMS
  - {name: old, regions: 1, state: absent}
  - {name: cache, regions: 1, size: 1GiB, filesystem: xfs, mount: /mnt/cache}
  - {name: heap, regions: 1, size: 128MiB, mode: devdax}
YAML
  run playbook provision
  expect_status 2
  expect_consent_asked_for old cache heap.new
  on_bench 'ndctl enable-namespace "$(namespace_of heap.new)" 2>/dev/null; udevadm settle'
  expect_planted "$(on_bench 'device_of heap.new')" heap.new
}

@test "teardown needs consent for an application's namespace too" {
  declare_variables <<<"pmem_namespaces: $APPLICATIONS"
  run playbook teardown
  expect_status 2
  expect_consent_asked_for old cache
  for name in old cache; do expect_byte "/dev/daxready/$name" "$BETWEEN_SAMPLES"; done
}
