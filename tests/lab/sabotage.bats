#!/usr/bin/env bats
# Ways to spoil a node, each caught by the right check with the right cause; docs/sabotage-matrix.md lists them.
# shellcheck disable=SC2016

load helpers
load validator

setup_file() {
  labelled_node
  install_validator
}

@test "spoiled filesystems are told apart, and their printed remedies certify them" {
  certify 'for name in nodax plain blocks noalign crumbs; do new_namespace 0 $name --size 640M; done
    new_filesystem nodax
    remount nodax noatime
    new_filesystem plain "mkfs.xfs -q -f -K"
    new_filesystem blocks "mkfs.xfs -q -f -K -b size=1024"
    new_filesystem noalign "mkfs.xfs -q -f -K -d su=2m,sw=1 -m reflink=0" "$RECIPE_OPTIONS,noalign"
    new_namespace 0 stride --size 640M
    new_filesystem stride "mkfs.ext4 -q -F -b 4096 -E nodiscard,stride=24,stripe_width=24"
    new_filesystem crumbs
    megabytes=$(($(df --output=avail -m /mnt/crumbs | tail -n 1) - 8))
    { echo "falloc 0 ${megabytes}m"; seq -f "fpunch %gm 1m" 0 2 $megabytes; } | xfs_io -f /mnt/crumbs/filler' \
    --only "$FAST_PATH"
  expect_status 1
  expect_check page-cache-bypass /mnt/nodax fail mounted-without-dax
  expect_check page-cache-bypass /mnt/blocks fail block-size
  expect_check huge-pages /mnt/plain fail stripe-unit
  expect_check huge-pages /mnt/noalign fail mounted-noalign
  expect_check huge-pages /mnt/crumbs fail fragmented
  # Linux 6.12's ext4 aligns large extents despite the odd stride, so there it is no fault.
  if [ "${DAXREADY_DEBIAN:-12}" = 12 ]; then
    expect_check huge-pages /mnt/stride fail stripe-unit
    stride_remedy=$(remedy_of huge-pages /mnt/stride)
  else
    expect_check huge-pages /mnt/stride pass
  fi

  certify "$(remedy_of page-cache-bypass /mnt/nodax)
    $(remedy_of page-cache-bypass /mnt/blocks)
    $(remedy_of huge-pages /mnt/plain)
    ${stride_remedy:-}
    $(remedy_of huge-pages /mnt/noalign)
    rm /mnt/crumbs/filler"
  expect_status 0
}

@test "spoiled mounts and boot entries are told apart" {
  certify 'umount /mnt/nodax
    mount -t tmpfs cover /mnt/plain
    boot_entry blocks noatime,nofail
    boot_entry noalign $RECIPE_OPTIONS "UUID=$(blkid -p -s UUID -o value /run/plain)"
    boot_entry crumbs noatime,dax "$(realpath /run/crumbs)"
    mount -o remount,strictatime /mnt/crumbs
    boot_entry gone $RECIPE_OPTIONS UUID=00000000-1111-2222-3333-444444444444' \
    --only layout,page-cache-bypass,boot-entry,mount-options
  expect_status 1
  expect_check layout /mnt/nodax fail not-mounted
  expect_check layout /mnt/gone fail device-missing
  expect_check page-cache-bypass /mnt/plain error mount-hidden
  expect_check boot-entry /mnt/blocks fail boot-entry-without-dax
  expect_check boot-entry /mnt/noalign fail boot-entry-other-device
  expect_check boot-entry /mnt/crumbs warn boot-entry-by-number
  expect_check mount-options /mnt/crumbs warn atime

  certify "$(remedy_of layout /mnt/nodax)"'
    umount /mnt/plain
    for name in gone blocks noalign crumbs; do release $name; done'
  expect_status 0
}

@test "a node that differs from its layout fails, and a waiver records that" {
  local layout='{"pmem_namespaces": [{"name": "plain", "regions": [0], "mode": "devdax"},
    {"name": "nodax", "regions": [0], "mount": "/srv/elsewhere"}, {"name": "extra", "regions": [1]}]}'
  certify "echo '$layout' >/run/layout.json" --layout /run/layout.json --passive
  expect_only_failures layout
  expect_check layout plain fail differs
  expect_check layout nodax fail not-mounted
  expect_check layout extra fail namespace-missing

  certify '' --layout /run/layout.json --passive --waive layout
  expect_status 0
  expect_check layout extra warn namespace-missing
}

@test "a disabled region and a disabled module fail, until their remedies are followed" {
  region=$(on_bench 'region_on 1')
  certify "ndctl disable-region $region" --passive
  expect_status 1
  expect_check layout "$region" fail region-disabled
  certify "$(remedy_of layout "$region")" --passive
  expect_status 0

  certify "ndctl disable-region $region; ndctl disable-dimm \$(cut -d, -f1 /sys/bus/nd/devices/$region/mapping0)" --passive
  expect_status 1
  expect_text 'fail module-disabled'
  certify "$(remedy_of health "$(awk '$1 == "health" && $3 == "fail" { print $2 }' <<<"$output")")" --passive
  expect_status 0
}

@test "a read-only region fails, until its remedy is followed" {
  region=$(on_bench 'region_on 1')
  certify "echo 1 >/sys/bus/nd/devices/$region/read_only" --only persistence
  expect_status 1
  expect_check persistence "$region" fail region-read-only
  certify "$(remedy_of persistence "$region")" --only persistence
  expect_status 0
}

@test "spoiled namespaces, partitions and mappings are told apart" {
  certify 'remove_namespaces
    new_namespace 0 raw --size 640M --mode raw
    new_namespace 0 sector --size 640M --mode sector
    new_namespace 0 smalldax --size 64M --mode devdax --align 4K
    for name in megabyte odd mapped; do new_namespace 1 $name --size 640M; done
    new_partition megabyte 2048
    new_partition odd 63
    dmsetup create shifted --table "0 1228800 linear $(realpath /run/mapped) 2048"
    ln -sfn /dev/mapper/shifted /run/shifted
    for name in raw sector megabyte-part odd-part shifted; do new_filesystem $name; done' --only "$FAST_PATH"
  on_bench 'release shifted; dmsetup remove shifted'
  expect_status 1
  expect_check page-cache-bypass /mnt/raw fail raw-namespace
  expect_check page-cache-bypass /mnt/sector fail sector-namespace
  expect_check page-cache-bypass /mnt/odd-part fail partition-misaligned
  expect_check huge-pages smalldax fail namespace-alignment
  expect_check huge-pages /mnt/megabyte-part fail partition-misaligned
  expect_check huge-pages /mnt/shifted fail mapping-misaligned
}
