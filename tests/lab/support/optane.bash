# Shared by the scenarios that run the real ipmctl on a simulated Optane server.

# Leaves the node running, as a server from the factory: no regions, and none of daxready's state.
factory_node() {
  is_node_reusable || new_node
  lab optane "$NODE"
}

boot_id() {
  on_node 'cat /proc/sys/kernel/random/boot_id'
}

# Changes when the node reboots, when any byte of a module's configuration or labels changes, and when a goal is
# written again just as it was.
boot_and_modules() {
  boot_id
  lab optane "$NODE" --checksums
  on_node 'grep -E "^(create -f|delete)" /var/lib/optane/commands.log || true'
}

expect_untouched_since() {
  diff <(echo "$1") <(boot_and_modules)
}

# expect_regions SOCKET:GIB...: ipmctl lists just these regions, all healthy, and no goal.
expect_regions() {
  local found
  found=$(on_node 'ipmctl show -u GiB -region' | awk '$NF == "Healthy" { print substr($1, 6) ":" $7 + 0 }' | xargs)
  [ "$found" = "$*" ] || {
    echo "expected the regions $*, found: $found"
    return 1
  }
  on_node 'ipmctl show -goal | grep -q "no goal configs"'
}
