#!/usr/bin/env bats
# A node that release 1.0.0 provisioned, taken over by this checkout with the same variables.

load ../support/helpers

FIRST_RELEASE=b27fd98

setup_file() {
  local release
  release=$(unpack_release "$FIRST_RELEASE")
  labelled_node
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: journal, regions: 0, mode: sector, size: 128MiB, filesystem: ext4}
  - {name: heap, regions: 1, mode: devdax, size: 25%, owner: tester, permissions: "0660"}
  - {name: raw, regions: 0, size: 128MiB, filesystem: none}
  - {name: data, owner: tester, mount_options: [nodev]}
YAML
  COLLECTION=$release playbook site || ! first_release_can_certify
  plant /mnt/journal/entry
  plant /mnt/data1/table
  plant /dev/daxready/raw
  store_unsynced /dev/daxready/heap object
  storage >"$BATS_FILE_TMPDIR/before"
}

# It could not read what Debian 11's Bats prints, and its verdict there was `incomplete`.
first_release_can_certify() {
  [ "$(on_node 'bats --version')" != "Bats 1.2.1" ]
}

storage() {
  on_node 'ndctl read-labels all 2>/dev/null | cksum; ndctl list -Ni; cat /etc/udev/rules.d/90-daxready.rules'
  # Release 1.0.0 wrote a fixed wait for the memory, which is meant to change.
  mounts_and_fstab | sed 's/x-systemd.device-timeout=[0-9]*s,//'
}

waits_in_fstab() {
  on_node 'grep -oP "device-timeout=\K\w+" /etc/fstab | xargs'
}

expect_storage_unchanged() {
  diff "$BATS_FILE_TMPDIR/before" <(storage)
  expect_planted /mnt/journal/entry
  expect_planted /mnt/data1/table
  expect_planted /dev/daxready/raw
  [ "$(load_stored /dev/daxready/heap)" = object ]
}

@test "provisioning changes only the boot's wait" {
  [ "$(waits_in_fstab)" = "60s 60s 60s" ]
  run playbook provision
  expect_status 0
  expect_storage_unchanged
  [ "$(waits_in_fstab)" = "90s 90s 90s" ]
}

@test "site.yml certifies the node, and changes no storage" {
  rm -r "$BATS_FILE_TMPDIR/reports"
  run playbook site
  expect_status 0
  expect_certified
  expect_storage_unchanged
}

@test "a second run changes nothing" {
  run playbook site
  expect_status 0
  expect_text "changed=0"
}
