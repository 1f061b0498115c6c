#!/usr/bin/env bats
# One first run, interrupted again and again: each next run carries on from the debris of the last.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers

setup_file() {
  labelled_node
}

teardown_file() {
  on_node 'rm -f /usr/local/sbin/{ndctl,mkfs.xfs} /run/trip'
}

# trip TOOL kill|freeze
trip() {
  lab shell "$NODE" "rm -f /usr/local/sbin/{ndctl,mkfs.xfs} /run/tripped
    install /dev/stdin /usr/local/sbin/$1; echo $2 >/run/trip; sync" <"$ROOT/tests/lab/support/trip.py"
}

wait_until_tripped() {
  on_node 'for _ in $(seq 600); do [ -e /run/tripped ] && exit; sleep 1; done; exit 1'
}

@test "a run killed during create-namespace leaves a half-made namespace" {
  trip ndctl kill
  run playbook provision
  expect_status 2
  run on_node 'ndctl list -Ni'
  expect_text '"name":"data0.new"' '"state":"disabled"'
}

@test "the next run removes it, and loses its power while it makes the namespace again" {
  trip ndctl freeze
  playbook provision >"$BATS_TEST_TMPDIR/log" &
  wait_until_tripped
  lab cut-power "$NODE"
  wait $! && return 1
  grep -q 'remove the unfinished namespace data0.new' "$BATS_TEST_TMPDIR/log"
  lab start "$NODE"
  run on_node 'ndctl list -N'
  expect_text '"name":"data0.new"' '"mode":"raw"'
}

@test "the next run makes the namespaces, and is killed during mkfs.xfs" {
  trip mkfs.xfs kill
  run playbook provision
  expect_status 2
  run on_node 'device=/dev/$(ndctl list -N --numa-node=0 | grep -o "pmem[0-9.]*")
    blkid -p -s TYPE -o value $device; od -An -tu1 -j126 -N1 $device | xargs'
  [ "$output" = $'xfs\n1' ]
}

@test "the next run finishes; a simultaneous one refuses or waits, as its timeout says" {
  trip mkfs.xfs freeze
  playbook provision >"$BATS_TEST_TMPDIR/first" &
  first=$!
  wait_until_tripped
  run playbook provision -e pmem_lock_timeout=1
  expect_status 2
  expect_words "Another daxready run"
  playbook site >"$BATS_TEST_TMPDIR/second" &
  second=$!
  on_node 'for _ in $(seq 600); do
    [ "$(ls -l /proc/[0-9]*/fd 2>/dev/null | grep -c daxready.lock)" -ge 4 ] && exec rm /run/trip; sleep 1; done; exit 1'
  wait "$first"
  wait "$second"
  run ! grep -E 'Create, change and remove namespaces|Set up filesystems, mounts and device links' "$BATS_TEST_TMPDIR/second"
  expect_certified
  [ "$(on_node 'ndctl list -Ni | grep \"name\" | sort | xargs')" = "name:data0 name:data1" ]
}
