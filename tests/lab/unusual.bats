#!/usr/bin/env bats
# Healthy set-ups that are not the recipe. None may fail; docs/sabotage-matrix.md lists them.
# shellcheck disable=SC2016

load helpers
load validator

setup_file() {
  labelled_node
  install_validator
}

@test "unusual namespaces, filesystems and mounts are certified" {
  certify 'new_namespace 1 giant --size 2G --mode devdax --align 1G
    new_namespace 1 device --size 64M --mode devdax
    new_namespace 1 sector --size 320M --mode sector
    new_namespace 1 ext4 --size 256M --map mem
    for name in split inode mapped unhinted; do new_namespace 0 $name --size 640M; done
    new_partition split 4096
    dmsetup create linear --table "0 1228800 linear $(realpath /run/mapped) 4096"
    ln -sfn /dev/mapper/linear /run/linear
    new_filesystem split-part
    new_filesystem linear
    new_filesystem sector "mkfs.xfs -q -K" noatime,nofail
    new_filesystem ext4 "mkfs.ext4 -q -b 4096 -E nodiscard,stride=512,stripe_width=512"
    new_filesystem inode "$RECIPE_XFS" noatime,nofail,dax=inode
    xfs_io -c "chattr +x" /mnt/inode
    mkfs.xfs -q -K -d su=2m,sw=1 -m reflink=0 /run/unhinted
    mkdir "/mnt/my \$data" /mnt/bound
    mount -o dax,noatime /run/unhinted "/mnt/my \$data"
    mkdir /mnt/ext4/inner
    mount --bind /mnt/ext4/inner /mnt/bound
    mount -t tmpfs -o noexec tmp /tmp' --scratch device
  on_bench 'umount /tmp; release linear; dmsetup remove linear'
  expect_status 0
  for target in /mnt/split-part /mnt/linear /mnt/ext4 /mnt/inode '/mnt/my $data' device; do
    for check in page-cache-bypass huge-pages nt-store; do
      expect_check "$check" "$target" pass
    done
  done
  expect_text 'for 1 GiB, 100% in pages of 1 GiB' 'page-cache-bypass /mnt/sector pass -: O_DIRECT'
  expect_check nt-store giant skip not-scratch
  expect_check stripe-unit /mnt/ext4 pass
  expect_check boot-entry '/mnt/my $data' warn no-boot-entry
  expect_check extent-hint '/mnt/my $data' warn extent-hint
  expect_no_text /mnt/bound
}

@test "a declared dax: false and a declared small alignment are certified" {
  local layout='{"pmem_namespaces": [{"name": "cached", "regions": [0], "dax": false},
    {"name": "small", "regions": [0], "align": "4KiB"}]}'
  certify "echo '$layout' >/run/layout.json"'
    new_namespace 0 cached --size 640M
    new_namespace 0 small --size 640M --align 4K
    new_filesystem cached "$RECIPE_XFS" noatime,nofail
    new_filesystem small' --layout /run/layout.json cached small
  expect_status 0
  expect_check layout cached pass
  expect_text 'page-cache-bypass /mnt/cached pass -: O_DIRECT'
  expect_check huge-pages /mnt/small skip small-pages-declared
  expect_check nt-store /mnt/small pass
}
