#!/usr/bin/env bats
# Regions without labels, and the kernel's nfit_test for interleave, locks and read-only modules.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers

setup_file() {
  new_node --no-labels
}

teardown_file() {
  lab stop "$NODE"
}

@test "a label-less region takes one namespace, which certifies, and a second run changes nothing" {
  run playbook site
  expect_status 0
  expect_certified
  run playbook provision
  expect_text "changed=0"
}

@test "more than one is refused there" {
  plant /mnt/pmem0/file
  declare_variables <<<'pmem_namespaces: [{name: data}, {name: more, mode: devdax}]'
  run playbook provision
  expect_status 2
  expect_words "has no label area, so it can hold only one namespace"
  expect_planted /mnt/pmem0/file
}

@test "without labels too, a region doesn't take the place of its missing neighbour" {
  plant /mnt/pmem1/survivor
  # The wait at boot is shown in identity.bats.
  fstab=$(on_node 'sed -i "/pmem0/s/timeout=90s/timeout=1s/" /etc/fstab; sync; cat /etc/fstab')
  lab cut-power "$NODE"
  lab start --without-module 0 "$NODE"
  declare_variables </dev/null
  run playbook provision
  expect_status 0
  expect_words "which held data0, is missing"
  [ "$(on_node 'cat /etc/fstab')" = "$fstab" ]
  expect_planted /mnt/pmem1/survivor
}

# Prints the index that daxready gives the region with a size, on the simulator. Block windows have no address.
index_of_region() {
  on_node 'cd /sys/bus/nd/devices; for region in $(dirname region*/resource); do echo "$(($(cat $region/resource))) $(cat $region/size $region/mappings | xargs)"; done' |
    sort -n | awk -v size="$1" -v ways="$2" '$2 == size && $3 == ways { print NR - 1; exit }'
}

@test "on a 4-way interleaved region, sizes are rounded to what the real ndctl accepts" {
  lab nfit-test "$NODE"
  on_node 'ndctl disable-region -b nfit_test.1 all; ndctl disable-dimm -b nfit_test.1 all
    echo nfit_test.1 >/sys/bus/platform/drivers/nfit_test/unbind' 2>/dev/null
  declare_variables <<YAML
pmem_namespaces:
  - {name: small, regions: $(index_of_region $((64 << 20)) 4), size: 20MiB, filesystem: none, align: 4K}
  - {name: rest, regions: $(index_of_region $((64 << 20)) 4), filesystem: ext4, dax: false, align: 4K}
YAML
  run playbook provision
  expect_status 0
  run on_node 'cd /sys/bus/nd/devices; for name in $(grep -l . namespace*/alt_name); do cat $name ${name%/*}/size | xargs; done | sort'
  [ "$output" = "rest $((48 << 20))"$'\n'"small $((16 << 20))" ]
  plant /mnt/rest/file
}

@test "a read-only region is refused" {
  on_node 'for region in /sys/bus/nd/devices/region*; do [ "$(cat $region/mappings)" != 2 ] || echo 1 >$region/read_only; done'
  run playbook provision -e "{pmem_namespaces: {name: other, regions: $(index_of_region $((32 << 20)) 2), filesystem: none, align: 4K}}"
  expect_status 2
  expect_words "is read-only"
  expect_planted /mnt/rest/file
}

@test "a disabled module is refused, whatever the consent, and its data is there afterwards" {
  on_node 'umount /mnt/rest; ndctl disable-region all; ndctl disable-dimm -b nfit_test.0 all' 2>/dev/null
  run playbook provision -e pmem_allow_destroy=all
  expect_status 2
  expect_words "are disabled, so their namespaces can't be seen" "ndctl enable-dimm"
  on_node 'ndctl enable-dimm all; ndctl enable-region all; udevadm settle; mount /mnt/rest' 2>/dev/null
  expect_planted /mnt/rest/file
}

@test "a locked module is refused, whatever the consent" {
  on_node 'echo 1 >/sys/devices/platform/nfit_test.0/nfit_test_dimm/test_dimm0/lock_dimm'
  run playbook teardown -e pmem_allow_destroy=all
  expect_status 2
  expect_words "are locked, so their namespaces can't be seen"
  expect_planted /mnt/rest/file
}
