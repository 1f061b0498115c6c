# shellcheck shell=bash
# What the kernel and the media show of system RAM.
# shellcheck disable=SC2016,SC2154 # the guest expands what is in single quotes; bats sets $output

POLICY=/sys/devices/system/memory/auto_online_blocks

# dax_of NAME: the namespace's dax device, by the kernel alone.
dax_of() {
  on_node 'namespace=$(dirname "$(grep -lx '"$1"' /sys/bus/nd/devices/namespace*/alt_name)")
    find "/sys/bus/nd/devices/$(cat "$namespace/holder")/" -maxdepth 2 -name "dax*.*" -printf "%f\n" | tail -1'
}

numa_node_of() {
  on_node 'cat "$(dirname "$(grep -lx '"$1"' /sys/bus/nd/devices/namespace*/alt_name)")/target_node"'
}

# zones_of NAME: how many memory blocks of its NUMA node are in which state, such as "3 online Movable".
zones_of() {
  on_node 'for block in /sys/devices/system/node/node'"$(numa_node_of "$1")"'/memory[0-9]*; do
      [ ! -e "$block" ] || echo "$(cat "$block/state") $(cat "$block/valid_zones")"
    done | sort | uniq -c | xargs'
}

expect_ram() {
  local name
  for name in "$@"; do
    run zones_of "$name"
    [ "$output" = "3 online Movable" ]
  done
  [ "$(on_node "cat $POLICY")" = online ]
}

# store_pages NAME: fills 32 MiB of that RAM with the words "a page of NAME", in the file /run/NAME/pages.
store_pages() {
  on_node "mkdir /run/$1; mount -t tmpfs -o mpol=bind:$(numa_node_of "$1") pages /run/$1
    python3 -c 'open(\"/run/$1/pages\", \"w\").write(\"a page of $1\".ljust(4096) * 8192)'"
}

# is_on_media NAME: whether such a page is in the host's files behind the modules, where the namespaces lie.
is_on_media() {
  local file
  for file in "$DAXREADY_LAB_DIR/$NODE"/module?.img; do
    ! grep -qaF "a page of $1" <(head -c 512M "$file") || return 0
  done
  return 1
}

# contents_of DEVICE: "zero", or "data".
contents_of() {
  on_node "python3 -c 'import mmap, os
contents, zeros = mmap.mmap(os.open(\"$1\", os.O_RDWR), 502 << 20), bytes(2 << 20)
print(\"zero\" if all(contents[at : at + len(zeros)] == zeros for at in range(0, len(contents), len(zeros))) else \"data\")'"
}
