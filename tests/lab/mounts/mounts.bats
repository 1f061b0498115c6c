#!/usr/bin/env bats
# A change to a mount can't leave it down, and drift is not taken for a wish. The tests end with a reboot.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers
load ../support/validator

setup_file() {
  labelled_node
  on_bench 'new_namespace 1 quota --size 640M; $RECIPE_XFS /run/quota; remount quota dax,prjquota
    new_namespace 1 eager --size 128M; mkfs.ext4 -q -b 4096 /run/eager; remount eager dax,nodelalloc
    new_namespace 1 split --size 640M; new_partition split 4096
    mkfs.xfs -q -K -m reflink=1 /run/split-part; remount split-part noatime'
  declare_with ''
  playbook provision
  for name in idle busy quota eager split-part; do plant "/mnt/$name/file" "$name"; done
}

teardown() {
  stop_holder
  on_node 'rm -f /filler*'
}

# declare_with KEYS: gives the two filesystems that daxready made some more keys.
declare_with() {
  declare_variables <<YAML
pmem_namespaces:
  - {name: idle, regions: 0, size: 640MiB, $1}
  - {name: busy, regions: 0, size: 640MiB, ${2-}}
  - {name: quota, regions: 1, mount: /mnt/quota}
  - {name: eager, regions: 1, mount: /mnt/eager}
YAML
}

# expect_refusal WORDS...: provisioning says these, and neither remounts anything nor edits fstab.
expect_refusal() {
  local before
  before=$(mounts_and_fstab)
  run playbook provision
  expect_status 2
  expect_words "$@"
  diff <(echo "$before") <(mounts_and_fstab)
}

@test "the options of a mount that was made by hand go into its fstab line, and into the export" {
  on_node 'findmnt --fstab -no OPTIONS /mnt/quota | grep -w prjquota; findmnt --fstab -no OPTIONS /mnt/eager | grep -w nodelalloc'
  run playbook export
  expect_status 0
  run cat "$BATS_FILE_TMPDIR/exported/$NODE.yml"
  expect_text prjquota nodelalloc
}

@test "dax is put back into a line that has lost it, with no remount" {
  before=$(mounts_and_fstab)
  on_node 'sed -i "\| /mnt/idle |s/,dax,/,/" /etc/fstab'
  [ "$(mounts_and_fstab)" != "$before" ]
  run playbook provision
  expect_status 0
  diff <(echo "$before") <(mounts_and_fstab)
}

@test "a misspelt option is refused, for an idle mount and for a busy one" {
  start_holder 'open("/mnt/busy/file")'
  declare_with 'mount_options: nodevv' 'mount_options: nosuidd'
  expect_refusal "does not accept" "Unknown parameter 'nodevv'" "Unknown parameter 'nosuidd'"
}

@test "when an option fails only in the real mount, the old mount and its line are put back" {
  before=$(on_node 'cat /etc/fstab; findmnt -no SOURCE,OPTIONS /mnt/idle')
  # A log device can be tried only on the filesystem itself.
  declare_with 'mount: /mnt/moved, mount_options: logdev=/dev/null'
  run playbook provision
  expect_status 2
  expect_words "was restored"
  [ "$(on_node 'cat /etc/fstab; findmnt -no SOURCE,OPTIONS /mnt/idle')" = "$before" ]
  on_node 'test ! -e /mnt/moved'
  expect_planted /mnt/idle/file idle
}

@test "with the key taken out again, nothing of the bad option is left" {
  declare_with ''
  run playbook provision
  expect_status 0
  expect_text "changed=0"
}

@test "with a full root disk, a new mount point is refused before the unmount" {
  # Ansible itself needs room in /tmp.
  on_node 'mountpoint -q /tmp || mount -t tmpfs tmp /tmp
    for size in 1G 128M 16M 1M 64K 4K; do
      while fallocate -l $size "$(mktemp /filler.XXXXXX)"; do :; done 2>/dev/null
      sync
    done'
  declare_with 'mount: /mnt/moved'
  expect_refusal "can't be written"
}

@test "DAX is refused for XFS with reflink on a partition, which would not mount again" {
  declare_variables <<<'pmem_namespaces: {name: split, regions: 1, mount: /mnt/split-part, dax: true}'
  expect_refusal reflink
  expect_planted /mnt/split-part/file split-part
}

@test "after a reboot every mount is back, with DAX, its own options and its files" {
  lab reboot "$NODE"
  for name in idle busy quota eager; do
    expect_planted "/mnt/$name/file" "$name"
    on_node "findmnt -no OPTIONS /mnt/$name | grep -Eq 'dax(=always|,|$)'"
  done
  run on_node 'findmnt -no OPTIONS /mnt/quota; findmnt -no OPTIONS /mnt/eager'
  expect_text prjquota nodelalloc
}
