#!/usr/bin/env bats
# Where scratch writes, the acceptance test and other operations meet.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers
load ../support/retire_helpers
load ../support/validator

setup_file() {
  small_node
  lab blank --labelled "$NODE"
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: data, regions: 0, size: 640MiB}
  - {name: log, regions: 1, size: 256MiB, filesystem: ext4, dax: false}
  - {name: precious, regions: 1, size: 64MiB, mode: devdax}
  - {name: spare, regions: 1, size: 64MiB, mode: devdax}
pmem_validate_scratch: spare
pmem_validate_timeout: 300
YAML
  playbook provision
  install_validator
  python3 "$ROOT/validation/build.py"
  lab shell "$NODE" 'install -m 755 /dev/stdin /usr/sbin/pmem-bench' <"$ROOT/build/pmem-bench"
  store_unsynced /dev/daxready/precious precious
  store_unsynced /dev/daxready/spare secret
}

boot_id() {
  on_node 'cat /proc/sys/kernel/random/boot_id'
}

BENCH='pmem-bench --profile tiny --suites first-touch'

@test "a device number is not taken as scratch, and the refusal gives the name" {
  device=$(on_node 'realpath /dev/daxready/precious')
  for word in "$device" "/dev/char/$(on_node "stat -c %Hr:%Lr $device")"; do
    run on_node "$BENCH --scratch $word"
    expect_status 2
    expect_text "list precious instead"
  done
  certify '' --only nt-store --scratch "$device" precious
  expect_check nt-store "$device" error no-such-scratch
  expect_check nt-store precious skip not-scratch

  settings=(-e pmem_benchmark_profile=tiny -e pmem_benchmark_suites=first-touch -e pmem_benchmark_progress_seconds=1)
  run playbook benchmark "${settings[@]}" -e "pmem_benchmark_scratch=$device"
  expect_status 2
  expect_words "1 refused" device-number "list precious instead"
  run playbook benchmark "${settings[@]}" -e pmem_benchmark_scratch=/dev/daxready/spare
  expect_status 0
  expect_words "measuring: " "spare was overwritten"
  store_unsynced /dev/daxready/spare secret
  [ "$(load_stored /dev/daxready/precious)" = precious ]
}

@test "the validator writes only under the lock, and a passive run doesn't wait for it" {
  RUN_AS='flock --close /run/daxready.lock' certify '' --only nt-store --scratch spare --timeout 20 spare
  expect_check nt-store spare error no-lock
  RUN_AS='flock --close /run/daxready.lock timeout 100' certify '' --passive --only layout --timeout 600
  expect_status 0
  certify '' --only nt-store --scratch /dev/daxready/spare spare
  expect_check nt-store spare pass
}

@test "nobody writes to the devdax of a pending test, and its result holds until a filesystem is made again" {
  on_node 'pmem-validate --acceptance store-deferred --scratch spare'
  run on_node "$BENCH --scratch spare"
  expect_status 2
  expect_text acceptance.yml
  certify '' --only nt-store --scratch spare spare
  expect_check nt-store spare error acceptance-unfinished

  lab cut-power "$NODE"
  lab start "$NODE"
  on_node 'for _ in $(seq 300); do grep -q "\"scratch\": \[\]" /var/lib/daxready/acceptance.json && exit; sleep 1; done; exit 1'
  on_node 'cp /var/lib/daxready/acceptance.json /root/passed.json; ! grep pattern-lost /root/passed.json'
  run on_node 'pmem-validate --acceptance status --scratch spare'
  expect_text '"rebooted"'

  for filesystem in 'log mkfs.ext4 -F -U ' 'data mkfs.xfs -f -d su=2m,sw=1,extszinherit=512 -m reflink=0,uuid='; do
    certify "cp /root/passed.json /var/lib/daxready/acceptance.json
      read -r device uuid < <(findmnt -no SOURCE,UUID /mnt/${filesystem%% *}); umount \$device
      ${filesystem#* }\$uuid \$device >/dev/null; udevadm settle; mount /mnt/${filesystem%% *}" --acceptance verify
    expect_text "survives-reboot /mnt/${filesystem%% *} error no-pattern: it was made again"
  done
  on_node 'cp /root/passed.json /var/lib/daxready/acceptance.json'
}

@test "acceptance.yml then tests again, and its reboot waits for a run that began after the patterns were stored" {
  before=$(boot_id)
  on_node 'setsid sh -c "until ls /mnt/data/.daxready-acceptance-*; do sleep 0.5; done
    flock /run/daxready.lock sh -c \"sleep 60; echo finished >/mnt/log/other-run; sync\"" &>/dev/null &'
  run playbook acceptance -e pmem_allow_reboot=true
  expect_status 0
  expect_certified
  [ "$(boot_id)" != "$before" ]
  [ "$(on_node 'cat /mnt/log/other-run')" = finished ]
  [ "$(load_stored /dev/daxready/spare)" = secret ]
}

@test "nothing of a pending test stays on a node that is retired" {
  saved=$(printf secret | od -An -tx1 | tr -d ' ')
  on_node "pmem-validate --acceptance store-deferred --scratch spare; grep -q $saved /var/lib/daxready/acceptance.json"
  run retire
  expect_status 0
  run on_node "find /var/lib/daxready /etc/systemd/system -name '*acceptance*'; grep -rl $saved /var/lib/daxready || true"
  expect_status 0
  [ -z "$output" ]
}
