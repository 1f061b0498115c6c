# For the CXL scenarios. These look at the node through sysfs and from outside it, never through daxready.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

# SSH answers before the kernel has probed the devices.
wait_for_devices() {
  on_node 'for _ in $(seq 120); do
      devices=$(grep -lx 0x050210 /sys/bus/pci/devices/*/class | wc -l)
      [ "$(find /sys/bus/cxl/drivers/cxl_mem/ -name "mem*" 2>/dev/null | wc -l)" != "$devices" ] || exit 0
      sleep 1
    done; exit 1'
  on_node 'udevadm settle; systemctl is-system-running --wait >/dev/null || true'
}

new_cxl_node() {
  new_node --cxl
  wait_for_devices
}

# power_cycle [START_OPTION...]
power_cycle() {
  on_node sync
  lab cut-power "$NODE"
  lab start "$@" "$NODE"
  wait_for_devices
}

reinstall() {
  lab reinstall "$NODE"
  wait_for_devices
}

# A line for each CXL region: its type, its granularity, and its devices' serial numbers in order.
regions() {
  on_node 'shopt -s nullglob; cd /sys/bus/cxl/devices
    for region in region*; do
      line="$(cat "$region/mode") $(cat "$region/interleave_granularity")"
      for target in "$region"/target*; do
        decoder=$(cat "$target"); [ -z "$decoder" ] || line+=" $(cat "$decoder/../uport/serial")"
      done
      echo "$line"
    done | sort'
}

# expect_regions PATTERN...: one for each region of the node.
expect_regions() {
  local found wanted
  found=$(regions) wanted=$(printf '%s\n' "$@")
  # shellcheck disable=SC2053 # they are patterns
  [[ $found == $wanted && $(wc -l <<<"$found") == $(wc -l <<<"$wanted") ]] || {
    printf 'expected the regions:\n%s\nfound:\n%s\n' "$wanted" "$found"
    return 1
  }
}

# memdev SERIAL: its name in this boot, such as mem3.
memdev() {
  on_node "grep -lx $1 /sys/bus/cxl/devices/mem*/serial | cut -d/ -f6"
}

# The memory blocks of the NUMA nodes without a CPU, such as "4 online Movable".
tier_blocks() {
  on_node 'shopt -s nullglob; for block in /sys/devices/system/node/node[2-9]/memory[0-9]*; do
      echo "$(cat "$block/state") $(cat "$block/valid_zones")"
    done | sort | uniq -c | xargs'
}

expect_movable_ram() {
  diff <(echo "4 online Movable") <(tier_blocks)
  [ "$(on_node 'cat /sys/devices/system/memory/auto_online_blocks')" = online ]
}

node_directory() {
  lab list | sed -n "s|^$NODE [^/]*||p"
}

# checksums img|labels|'*': of the files that hold the devices' media or label areas.
checksums() {
  # shellcheck disable=SC2086 # it is a pattern
  (cd "$(node_directory)" && cksum cxl-*.$1)
}

# What a run could change on the root disk.
system_files() {
  on_node 'find /etc /usr/sbin /mnt /var/lib/daxready -xdev -printf "%p %s %T@\n" 2>/dev/null | sort | cksum || true'
}

# expect_refusal CODE...: the last run stopped with one of these codes, before any change.
# shellcheck disable=SC2154 # bats sets $output
expect_refusal() {
  local code
  expect_status 2 && expect_text changed=0 || return
  for code in "$@"; do
    [[ $output != *"- $code"* ]] || return 0
  done
  printf 'expected one of the refusal codes %s in:\n%s\n' "$*" "$output"
  return 1
}
