#!/usr/bin/env bats
# Modules that are absent, ill or locked. All but the first scenario use the kernel's simulator, through the real ndctl.
# shellcheck disable=SC2016

load helpers
load validator

setup_file() {
  labelled_node
  install_validator
}

# The id of the simulator's module that these scenarios spoil, and its kernel name.
MODULE=cdab-0a-07e0-ffffffff
NMEM='$(basename $(dirname $(dirname $(grep -l cdab-0a-07e0-ffffffff /sys/bus/nd/devices/nmem*/nfit/id))))'

@test "a node that boots without one of its modules fails, and goes on failing" {
  certify 'for socket in 0 1; do new_namespace $socket dax$socket --size 64M --mode devdax; done' --keep
  expect_status 0
  on_node sync
  lab cut-power "$NODE"
  lab start "$NODE" --without-module 1
  for _ in first second; do
    certify '' --keep --passive
    expect_only_failures layout
    expect_check layout node fail module-missing
  done
  certify "$(remedy_of layout node)" --passive
  expect_status 0
}

@test "the simulator is stated as emulated, and the BIOS's failure flags fail" {
  lab nfit-test "$NODE"
  certify 'ndctl disable-region --bus nfit_test.0 all
    ndctl init-labels --force --bus nfit_test.0 all
    ndctl enable-region --bus nfit_test.0 all
    region=$(basename $(dirname $(grep -l 4 /sys/devices/platform/nfit_test.0/ndbus*/region*/mappings)))
    new_namespace $region data --map mem --align 4K
    new_filesystem data "mkfs.ext4 -q -F -b 4096 -E nodiscard"' --passive --keep
  expect_status 1
  expect_text 'fail failed-' 'failed on emulated memory'
  expect_check health $MODULE warn health-non-critical
}

@test "a hot module, one without spares and a fatal one fail, by thresholds that can be set" {
  certify "ndctl inject-smart $NMEM --media-temperature 90" --only health data
  expect_check health $MODULE fail media-hot
  certify '' --only health --threshold media_celsius=95 data
  expect_status 0

  certify "ndctl inject-smart $NMEM --uninject-all; ndctl inject-smart $NMEM --spares 3" --only health data
  expect_check health $MODULE fail spares-low

  certify "ndctl inject-smart $NMEM --uninject-all; ndctl inject-smart $NMEM --fatal" --only health data
  expect_check health $MODULE fail health-fatal
}

@test "a dirty shutdown since the kept certificate is a warning" {
  certify "ndctl inject-smart $NMEM --uninject-all; ndctl inject-smart $NMEM --unsafe-shutdown" --only health data
  expect_status 0
  expect_check health $MODULE warn dirty-shutdown
  expect_text 'rose from 42 to 43'
}

@test "bad blocks fail with their offsets, are never cleared by a check, and go with the remedy" {
  local count='cat /sys/block/$(basename $(realpath /run/data))/badblocks'
  certify 'ndctl inject-error --block 40000 --count 8 $(namespace_of data)
    ndctl start-scrub nfit_test.0; ndctl wait-scrub nfit_test.0' --only "bad-blocks,$FAST_PATH" data
  expect_status 1
  expect_text 'fail bad-blocks' 'at byte 20480000 of data'
  expect_check nt-store /mnt/data error bad-blocks
  on_node "$count" | grep -q '^40000 8$'

  certify "umount /mnt/data
    $(remedy_of bad-blocks "$(awk '$1 == "bad-blocks" { print $2 }' <<<"$output")")
    mount /mnt/data" --only bad-blocks,page-cache-bypass data
  expect_text 'pass -: no known media errors'
  expect_check page-cache-bypass /mnt/data error simulated-memory
}

@test "a locked module fails" {
  # Not enabled afresh: the simulator's passphrase is empty, and the kernel would unlock it.
  certify 'echo 1 >/sys/devices/platform/nfit_test.0/nfit_test_dimm/test_dimm0/lock_dimm' --passive
  expect_status 1
  expect_check health $MODULE fail module-locked
}
