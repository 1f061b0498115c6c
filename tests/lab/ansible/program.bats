#!/usr/bin/env bats
# The one program on a node: when it is sent, installed and trusted.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers

PROGRAMS='/usr/sbin/pmem-validate /usr/sbin/pmem-bench'

setup_file() {
  new_node --ram-tier
  lab blank --labelled "$NODE"
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: data, regions: 0, size: 640MiB}
  - {name: tier, regions: 1, size: 512MiB, mode: system-ram}
ansible_python_interpreter: /opt/python/bin/python3.old
YAML
  on_node 'mkdir -p /opt/python/bin; cp "$(realpath /usr/bin/python3)" /opt/python/bin/python3.old'
}

teardown_file() {
  lab stop "$NODE"
}

calls() {
  grep -c 'Using module file' <<<"$output"
}

expect_ram_online() {
  on_node 'daxctl list | grep -q system-ram'
}

@test "a run that may change nothing installs nothing" {
  for arguments in 'site --check' drift "export -e pmem_export_dir=$BATS_TEST_TMPDIR -e ansible_python_interpreter=python3"; do
    # shellcheck disable=SC2086
    run playbook $arguments
    expect_no_text 'Traceback'
  done
  [ -s "$BATS_TEST_TMPDIR/$NODE.yml" ]
  on_node '! ls /usr/sbin | grep -E "^(pmem-|daxready)"'
}

@test "without pipelining, and with every temporary directory noexec, a node is certified" {
  on_node 'mkdir -p /root/.ansible; mount -o remount,noexec /dev/shm
    for directory in /tmp /var/tmp /root/.ansible; do mount -t tmpfs -o noexec none $directory; done
    ! command -v cc'
  run playbook site -e ansible_pipelining=false
  expect_status 0
  expect_certified
}

@test "a converged site.yml certifies in one call, and changes nothing" {
  run playbook site -vvv
  expect_status 0
  expect_text changed=0
  [ "$(calls)" = 1 ]
  expect_certified
}

@test "a copy that another user can change is not used, and is replaced" {
  on_node "chown tester $PROGRAMS"
  run playbook site -vvv
  expect_status 0
  [ "$(calls)" = 2 ]
  [ "$(on_node "stat -c %U:%a $PROGRAMS" | xargs)" = 'root:755 root:755' ]
}

@test "the released modules work under async, on a node that lacks the program" {
  on_node "rm $PROGRAMS"
  cat >"$BATS_TEST_TMPDIR/async.yml" <<'YAML'
- hosts: pmem
  gather_facts: false
  tasks:
    - daxready.pmem.pmem_apply: {stage: namespaces, variables: "{{ lookup('daxready.pmem.pmem_variables') }}"}
      async: 600
      poll: 2
      register: applied
    - {daxready.pmem.pmem_validate: {}, async: 600, poll: 2, register: validated}
    - assert:
        that:
          - applied.done == [] and applied.plan.steps == []
          - validated.current and validated.certificate.verdict == 'certified'
YAML
  run ansible-playbook -i "$BATS_FILE_TMPDIR/inventory.json" -e "@$BATS_FILE_TMPDIR/variables.yml" "$BATS_TEST_TMPDIR/async.yml"
  expect_status 0
}

@test "a controller of release 1.1.0 replaces the validator, and leaves the boot's program whole" {
  COLLECTION=$(unpack_release 86c3c5a) run playbook validate
  on_node 'head -1 /usr/sbin/pmem-validate | grep -q python3; daxready-boot --help | grep -q "usage: daxready-boot"'
  run playbook site
  expect_status 0
  expect_certified
}

@test "the RAM comes back after the Python that set it up is gone" {
  on_node 'grep -aq python3.old /usr/sbin/daxready-boot; rm -r /opt/python'
  lab reboot "$NODE"
  expect_clean_boot
  expect_ram_online
  on_node 'pmem-validate --passive'
}
