#!/usr/bin/env bats
# Changes to CXL regions that the operator consents to. The namespace is a devdax, because mkfs is slow on emulated CXL.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers
load ../support/cxl

TIER=/dev/daxready-cxl/tier

setup_file() {
  new_cxl_node
}

teardown_file() {
  lab stop "$NODE"
}

# declare_regions PMEM_KEYS RAM_KEYS
declare_regions() {
  declare_variables <<YAML
pmem_namespaces: [{name: data, mode: devdax, map: mem}]
pmem_cxl_regions:
  - {name: store, type: pmem, $1}
  - {name: tier, type: ram, serials: [0x2001], $2}
YAML
}

label_uuid() {
  on_node 'grep -lx data0 /sys/bus/nd/devices/namespace*/alt_name | sed s/alt_name/uuid/ | xargs cat'
}

@test "a run finishes a region that a killed run left incomplete, and a devdax is never online" {
  on_node "echo '{\"regions\": [{\"name\": \"store\", \"type\": \"pmem\", \"serials\": [\"0x1001\", \"0x1002\"],
      \"granularity\": 256, \"share\": 536870912}]}' >/run/daxready-cxl.json"'
    cd /sys/bus/cxl/devices; region=$(cat decoder0.0/create_pmem_region); echo "$region" >decoder0.0/create_pmem_region
    echo 256 >"$region/interleave_granularity"; echo 2 >"$region/interleave_ways"
    cat /proc/sys/kernel/random/uuid >"$region/uuid"; echo $((1 << 30)) >"$region/size"
    for endpoint in endpoint*; do [ "$(cat "$endpoint/uport/serial")" != 0x1001 ] || decoder=decoder${endpoint#endpoint}.0; done
    echo pmem >"$decoder/mode"; echo $((1 << 29)) >"$decoder/dpa_size"; echo "$decoder" >"$region/target0"'
  declare_regions 'serials: [0x1001, 0x1002], granularity: 256' 'mode: devdax'
  run playbook provision
  expect_status 0
  expect_regions 'pmem 256 0x1001 0x1002' 'ram * 0x2001'
  [ "$(tier_blocks)" = "" ]
  store_unsynced "$TIER" old-page
  [ "$(load_stored "$TIER")" = old-page ]
}

@test "with consent, a running region gets another granularity, and the devdax becomes RAM" {
  before=$(label_uuid)
  declare_regions 'serials: [0x1001, 0x1002], granularity: 512' 'mode: system-ram'
  run playbook provision -e pmem_allow_destroy=data0,tier
  expect_status 0
  expect_regions 'pmem 512 0x1001 0x1002' 'ram * 0x2001'
  [ "$(label_uuid)" != "$before" ]
  [ "$(tier_blocks)" = "2 online Movable" ]
  on_node "test ! -e $TIER"
}

@test "with consent, a stopped region gets another order, and the RAM becomes a zeroed devdax" {
  on_node 'ndctl disable-region all; cxl destroy-region --force "$(grep -lx pmem /sys/bus/cxl/devices/region*/mode | cut -d/ -f6)"'
  declare_regions 'serials: [0x1002, 0x1001], granularity: 512' 'mode: devdax'
  run playbook provision -e pmem_allow_destroy=data0,tier
  expect_status 0
  expect_text "erasing the labels"
  expect_regions 'pmem 512 0x1002 0x1001' 'ram * 0x2001'
  [ "$(tier_blocks)" = "" ]
  [ "$(load_stored "$TIER")" = "" ]
  run playbook provision
  expect_status 0
  expect_text changed=0
}

@test "state: absent leaves no region, and nothing for the next boot" {
  declare_regions 'serials: [0x1002, 0x1001], state: absent' 'state: absent'
  run playbook provision -e pmem_allow_destroy=data0,tier -e 'pmem_namespaces=[]'
  expect_status 0
  expect_regions
  [ "$(on_node "find /etc /dev/daxready-cxl -name 'daxready-*.service' -o -name tier -o -name boot.json")" = "" ]
}

@test "a pmem region shares a window with another region, unless firmware's table says XOR" {
  # Without its note, daxready doesn't take this empty region for a leftover of its own.
  on_node 'rm -f /run/daxready-cxl.json
    cd /sys/bus/cxl/devices; region=$(cat decoder0.2/create_pmem_region); echo "$region" >decoder0.2/create_pmem_region
    echo 4096 >"$region/interleave_granularity"; echo 2 >"$region/interleave_ways"
    cat /proc/sys/kernel/random/uuid >"$region/uuid"; echo $((1 << 29)) >"$region/size"'
  declare_variables <<<'{pmem_namespaces: [], pmem_cxl_regions: [{name: wide, type: pmem, serials: [0x1001, 0xd1ce000000001003]}]}'
  run playbook provision --check
  expect_status 0
  expect_text "assemble the CXL pmem region wide"
  [[ $output != *"remove the CXL region"* ]]
  # QEMU has no XOR. Byte 205 of its table is the arithmetic of the window across both bridges.
  on_node 'cat /sys/firmware/acpi/tables/CEDT >/run/cedt; printf "\1" | dd of=/run/cedt bs=1 seek=205 conv=notrunc status=none
    mount --bind /run/cedt /sys/firmware/acpi/tables/CEDT'
  run playbook provision
  expect_refusal cxl-no-window
  expect_text XOR
}
