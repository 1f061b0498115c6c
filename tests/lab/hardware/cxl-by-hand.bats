#!/usr/bin/env bats
# A CXL region that somebody made with the cxl tool. Nothing on its devices says what its granularity is.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers
load ../support/cxl

THEIRS='pmem 256 0x1002 0x1001'

assemble_by_hand() {
  on_node "cxl create-region --decoder decoder0.0 --type pmem --granularity 256 \
    --memdevs $(memdev 0x1002) $(memdev 0x1001) >/dev/null; udevadm settle"
}

setup_file() {
  new_cxl_node
  assemble_by_hand
  on_node 'ndctl create-namespace --name theirs >/dev/null; mkdir /mnt/theirs
    mkfs.ext4 -q -b 4096 -E stride=512,nodiscard -J size=4 -N 1024 /dev/pmem0; mount -o dax,noinit_itable /dev/pmem0 /mnt/theirs'
  plant /mnt/theirs/planted
}

teardown_file() {
  lab stop "$NODE"
}

@test "export.yml writes its devices in their order, and its granularity" {
  run playbook export
  expect_status 0
  python3 - "$BATS_FILE_TMPDIR/exported/$NODE.yml" <<'PYTHON'
import sys, yaml
(region,) = yaml.safe_load(open(sys.argv[1]))["pmem_cxl_regions"]
serials = [int(str(serial), 0) for serial in region["serials"]]
assert (region["type"], serials, str(region["granularity"])) == ("pmem", [0x1002, 0x1001], "256"), region
PYTHON
}

@test "when it isn't assembled, a wrong guess is refused, and no byte changes" {
  on_node 'umount /mnt/theirs; ndctl disable-namespace all; cxl destroy-region --force all'
  before=$(checksums '*')
  # With 512 the namespace and its superblock look right, and the files are scrambled. With 4096 the namespace looks raw.
  # In the other order there seems to be no namespace.
  for guess in '[0x1002, 0x1001], granularity: 512' '[0x1002, 0x1001], granularity: 4096' '[0x1001, 0x1002], granularity: 256'; do
    declare_variables <<<"pmem_cxl_regions: [{name: guess, type: pmem, serials: $guess}]"
    run playbook provision
    expect_refusal cxl-geometry-unknown needs-consent
    expect_regions
    [ "$(checksums '*')" = "$before" ]
  done
}

@test "the exported variables adopt it without an unmount, and it then comes back at boot" {
  assemble_by_hand
  on_node 'udevadm wait --timeout=60 /dev/pmem0; mount -o dax,noinit_itable /dev/pmem0 /mnt/theirs'
  before=$(on_node 'grep pmem /proc/self/mountinfo | cut -d" " -f1,5; ndctl list -N')
  declare_variables <"$BATS_FILE_TMPDIR/exported/$NODE.yml"
  run playbook provision
  expect_status 0
  [ "$(on_node 'grep pmem /proc/self/mountinfo | cut -d" " -f1,5; ndctl list -N')" = "$before" ]
  power_cycle --move-cxl
  expect_clean_boot
  expect_regions "$THEIRS"
  expect_planted /mnt/theirs/planted
}

@test "once it is adopted, it survives a reinstall" {
  reinstall
  # The new system has no record of the filesystem, which daxready did not make.
  sed 's/^- name: theirs$/&\n  adopt: true/' "$BATS_FILE_TMPDIR/exported/$NODE.yml" | declare_variables
  run playbook provision
  expect_status 0
  expect_regions "$THEIRS"
  expect_planted /mnt/theirs/planted
}
