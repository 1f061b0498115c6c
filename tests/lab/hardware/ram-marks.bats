#!/usr/bin/env bats
# A boot makes RAM only of what still is RAM: not after an old root disk is restored, nor after a take-back by hand.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers
load ../support/system-ram

OWN_FILES='/etc/daxready /var/lib/daxready /usr/sbin/daxready-boot /etc/udev/rules.d/*daxready*'
OWN_FILES+=' /etc/systemd/system/daxready-* /etc/systemd/system/*.wants/daxready-*'

setup_file() {
  new_node --ram-tier
  lab blank --labelled "$NODE"
  on_node "echo 'w $POLICY - - - - online' >/etc/tmpfiles.d/online-memory.conf; echo online >$POLICY"
}

teardown_file() {
  lab stop "$NODE"
}

# declare_modes TIER POOL [YAML]
declare_modes() {
  declare_variables <<YAML
pmem_namespaces:
  - {name: tier, regions: [0], size: 512MiB, mode: $1}
  - {name: pool, regions: [1], size: 512MiB, mode: $2}
pmem_boot_wait: 30
${3-}
YAML
}

# in_middle_of DEVICE PYTHON: a command for the guest. `data` is 256 MiB of the devdax, inside its memory blocks.
in_middle_of() {
  echo "python3 -c 'import mmap, os
data = mmap.mmap(os.open(\"$1\", os.O_RDWR), 256 << 20, offset=128 << 20); $2'"
}

plant_in() {
  in_middle_of "$1" 'data[:: 1 << 20] = bytes(range(256))'
}

expect_devdax_with_data() {
  [ "$(zones_of "$1")" = "" ]
  on_node "$(in_middle_of "/dev/$(dax_of "$1")" 'assert data[:: 1 << 20] == bytes(range(256))')"
}

cut_power_and_start() {
  lab cut-power "$NODE"
  lab start "$NODE"
}

@test "an ordinary power cut brings the RAM back" {
  declare_modes system-ram system-ram
  run playbook provision
  expect_status 0
  cut_power_and_start
  expect_ram tier pool
}

@test "a devdax keeps its data when the root disk is restored from its time as RAM" {
  on_node "tar -cPf /root/backup.tar $OWN_FILES"
  store_pages tier
  declare_modes devdax system-ram 'pmem_allow_destroy: [tier]'
  run playbook provision
  expect_status 0
  [ "$(contents_of /dev/daxready/tier)" = zero ]
  on_node "$(plant_in /dev/daxready/tier)"
  on_node "rm -rf $OWN_FILES; tar -xPf /root/backup.tar"
  lab reboot "$NODE"
  expect_devdax_with_data tier
  expect_ram pool
}

@test "RAM that is taken back by hand, with the unit failed, keeps its data over a power cut" {
  [ "$(on_node 'systemctl is-failed daxready-ram')" = failed ]
  store_pages pool
  local dev
  dev=$(dax_of pool)
  on_node "daxctl reconfigure-device --mode=devdax --force $dev >/dev/null; $(plant_in "/dev/$dev")"
  cut_power_and_start
  expect_devdax_with_data pool
  expect_devdax_with_data tier
}

@test "the media remember the take-back when the root disk is restored from before it" {
  on_node "rm -rf $OWN_FILES /run/daxready-ram-watched; tar -xPf /root/backup.tar"
  run on_node 'daxready-boot ram'
  expect_status 1
  expect_text "pool is not system RAM: it has been a devdax"
  expect_devdax_with_data pool
}

@test "with all of daxready's files gone, old pages still reach no new owner" {
  is_on_media pool
  on_node "rm -rf $OWN_FILES"
  declare_modes devdax devdax
  run playbook provision
  expect_status 2
  expect_consent_asked_for pool
  run playbook provision -e pmem_allow_destroy=pool
  expect_status 0
  [ "$(contents_of /dev/daxready/pool)" = zero ]
  expect_devdax_with_data tier
}
