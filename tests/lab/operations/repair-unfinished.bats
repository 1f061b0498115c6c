#!/usr/bin/env bats
# What repair.yml leaves unfinished, no other playbook and no boot makes worse.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers
load ../support/repair

setup_file() {
  labelled_node
  declare_variables <<'YAML'
pmem_scrub: false
pmem_validate_passive: true
pmem_namespaces:
  - {name: index, regions: 0, size: 256MiB, filesystem: ext4, mode: fsdax}
  - {name: volumes, regions: 1, size: 256MiB, filesystem: none, certify: false}
YAML
  playbook provision
  on_node 'vgcreate -q -y vg "$(realpath /dev/daxready/volumes)"; lvcreate -q -y -n lv -L 64M vg
    mkfs.ext4 -q -b 4096 /dev/vg/lv; mkdir -p /mnt/lv
    echo "/dev/vg/lv /mnt/lv ext4 dax,nofail,x-systemd.before=local-fs.target 0 2" >>/etc/fstab
    systemctl daemon-reload; mount /mnt/lv'
  fill /mnt/index
  fill /mnt/lv
}

teardown_file() {
  lab stop "$NODE"
}

@test "after a repair is killed with the namespace raw, site.yml refuses despite consent, and repair.yml restores it" {
  mark_bad "$(disk_of index)" "$(sector_of /mnt/index/a/deep/f42 8192)" 8
  kill_when_raw
  run -2 playbook repair -e pmem_allow_clear_errors=index
  on_node 'ndctl list -N | grep -q "\"raw\""'

  run -2 playbook site -e pmem_allow_destroy=all
  expect_words "Run repair.yml again"
  expect_no_text pmem_allow_destroy

  run -0 playbook repair
  [ -z "$(changed_files index)" ]
}

@test "filesystems that have lost metadata are not mounted by repair.yml, site.yml or the boot, nor certified" {
  mark_bad "$(disk_of index)" "$(sector_of /mnt/index/a/deep 0)" 1
  first=$(on_node 'dmsetup table vg-lv' | awk '{print $5}')
  mark_bad "$(on_node 'basename "$(realpath /dev/daxready/volumes)"')" $((first + $(sector_of /mnt/lv/a/deep 0))) 1
  on_node 'umount /mnt/lv; vgchange -q -an vg'
  run -2 playbook repair -e pmem_allow_clear_errors=index,volumes
  expect_words "e2fsck -f /dev/pmem" "vgchange -ay"
  grep -q '"verdict": "failed"' "$BATS_FILE_TMPDIR/reports/$NODE.json"

  lab reboot "$NODE"
  expect_clean_boot
  on_node 'vgchange -q -ay vg; systemctl start mnt-lv.mount; ! mountpoint -q /mnt/lv && ! mountpoint -q /mnt/index'
  run -2 playbook site -e pmem_allow_destroy=all
  expect_words "no check has passed"
  on_node '! mountpoint -q /mnt/index'
  run on_node 'pmem-validate --passive --waive layout'
  [ "$status" -ne 0 ]
  expect_words "metadata on index" "metadata on volumes"
}

@test "each is mounted again once its own check passes" {
  on_node 'e2fsck -f -y /dev/disk/by-uuid/"$(findmnt --fstab -no SOURCE /mnt/index | cut -d= -f2)" || [ $? = 1 ]'
  run -2 playbook repair
  on_node 'systemctl start mnt-lv.mount; mountpoint -q /mnt/index && ! mountpoint -q /mnt/lv'

  on_node 'e2fsck -f -y /dev/vg/lv || [ $? = 1 ]'
  run playbook repair
  expect_no_text "no check has passed"
  on_node 'systemctl start mnt-lv.mount; mountpoint -q /mnt/lv
    grep -h /b/ /root/index.sums /root/lv.sums | sha256sum --quiet -c'
}
