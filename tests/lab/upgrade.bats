#!/usr/bin/env bats
# A node that release 1.0.0 provisioned, taken over by this checkout with the same variables.

load helpers

FIRST_RELEASE=b27fd98

setup_file() {
  local release=$BATS_FILE_TMPDIR/release
  mkdir "$release"
  git -C "$ROOT" archive --output "$release.tar" "$FIRST_RELEASE"
  tar -xf "$release.tar" -C "$release"
  labelled_node
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: journal, regions: 0, mode: sector, size: 128MiB, filesystem: ext4}
  - {name: heap, regions: 1, mode: devdax, size: 25%, owner: tester, permissions: "0660"}
  - {name: raw, regions: 0, size: 128MiB, filesystem: none}
  - {name: data, owner: tester, mount_options: [nodev]}
YAML
  COLLECTION=$release playbook site
  on_node 'cp /usr/sbin/pmem-validate /run/first-validator'
  plant /mnt/journal/entry
  plant /mnt/data1/table
  plant /dev/daxready/raw
  store_unsynced /dev/daxready/heap object
  storage >"$BATS_FILE_TMPDIR/before"
}

storage() {
  on_node 'ndctl read-labels all 2>/dev/null | cksum; ndctl list -Ni; cat /etc/udev/rules.d/90-daxready.rules'
  mounts_and_fstab
}

expect_storage_unchanged() {
  diff "$BATS_FILE_TMPDIR/before" <(storage)
  expect_planted /mnt/journal/entry
  expect_planted /mnt/data1/table
  expect_planted /dev/daxready/raw
  [ "$(load_stored /dev/daxready/heap)" = object ]
}

@test "provisioning changes no storage, and the first release's validator still certifies the node" {
  run playbook provision
  expect_status 0
  expect_storage_unchanged
  run on_node 'python3 /run/first-validator'
  expect_status 0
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
