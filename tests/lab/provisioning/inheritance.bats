#!/usr/bin/env bats
# The next tenant of some memory reads nothing of the last one's.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers

FILESYSTEM='pmem_namespaces: {name: data, regions: 0, size: 1GiB}'
DEVDAX='pmem_namespaces: {name: heap, regions: 0, size: 1GiB, mode: devdax, owner: tester}'
SECRET=only-root-may-read-this

setup_file() {
  labelled_node
}

store_secret() {
  declare_variables <<<"$FILESYSTEM"
  playbook provision
  on_node "umask 077; head -c 800M <(yes $SECRET) >/mnt/data/secret; sync"
}

is_secret_on_the_module() {
  head -c 1G "$(lab list | awk -v node="$NODE" '$1 == node { print $NF }')/module0.img" | grep -qaF "$SECRET"
}

# killed_while_zeroing PLAYBOOK [ARGUMENT...]
killed_while_zeroing() {
  lab shell "$NODE" 'python3 -' <"$ROOT/tests/lab/support/kill-zeroing.py" &
  local killer=$!
  run playbook "$@"
  wait "$killer"
  expect_status 2
  is_secret_on_the_module
}

# expect_zeros_for_tester NAME BYTES
expect_zeros_for_tester() {
  lab shell "$NODE" "runuser -u tester -- python3 - /dev/daxready/$1 $2" <<'PYTHON'
import mmap, os, sys
size, zeros = int(sys.argv[2]), bytes(2 << 20)
contents = mmap.mmap(os.open(sys.argv[1], os.O_RDONLY), size, prot=mmap.PROT_READ)
assert size > 1000 << 20 and all(contents[at : at + len(zeros)] == zeros for at in range(0, size, len(zeros)))
PYTHON
}

usable_size() {
  on_node 'ndctl list -N' | python3 -c 'import json, sys; print(json.load(sys.stdin)[0]["size"])'
}

@test "a teardown zeroes every byte, also when it is killed on the way" {
  store_secret
  killed_while_zeroing teardown -e pmem_allow_destroy=data
  run playbook teardown -e pmem_allow_destroy=data
  expect_status 0
  expect_words "erase every byte"
  run ! is_secret_on_the_module
}

@test "after a quick teardown, a devdax gets no link until it is zero, and a killed run is finished without consent" {
  store_secret
  playbook teardown -e pmem_allow_destroy=data -e pmem_wipe=signatures
  declare_variables <<<"$DEVDAX"
  killed_while_zeroing provision -e pmem_wipe=signatures
  on_node 'test ! -e /dev/daxready/heap; ndctl list -N | grep -q heap.new'
  run playbook provision -e pmem_wipe=signatures
  expect_status 0
  expect_zeros_for_tester heap "$(usable_size)"
}

@test "a filesystem that is changed to none is zeroed, also across a power cut" {
  playbook teardown -e pmem_allow_destroy=heap
  store_secret
  declare_variables <<<'pmem_namespaces: {name: data, regions: 0, size: 1GiB, filesystem: none, owner: tester}'
  killed_while_zeroing provision -e pmem_allow_destroy=data
  lab cut-power "$NODE"
  lab start "$NODE"
  on_node 'rm /var/lib/daxready/layout.json'
  run playbook provision
  expect_status 2
  expect_words "An interrupted run had begun to erase data"
  run playbook provision -e pmem_allow_destroy=data
  expect_status 0
  expect_zeros_for_tester data "$(usable_size)"
}
