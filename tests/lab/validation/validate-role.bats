#!/usr/bin/env bats
# The validate role, on a node that was set up by hand.

load ../support/helpers
load ../support/validator

setup_file() {
  labelled_node
  on_node 'rm -f /usr/sbin/pmem-validate'
}

@test "check mode on a blank node installs nothing, and doesn't fail it" {
  run playbook validate --check
  expect_status 0
  on_node 'test ! -e /usr/sbin/pmem-validate && test ! -e /var/lib/daxready'
}

@test "the first run installs the validator, and fails a spoiled node with the remedy" {
  # shellcheck disable=SC2016
  on_bench 'new_namespace 0 data --size 640M; new_filesystem data "mkfs.xfs -q -K"'
  run playbook validate
  expect_status 2
  expect_text 'changed: [' 'Not certified: failed' 'It needs a stripe unit of 2 MiB'
  grep -q '"verdict": "failed"' "$BATS_FILE_TMPDIR/reports/$NODE.json"
  on_node 'grep -q "\"verdict\": \"failed\"" /var/lib/daxready/certificate.json && sudo -u tester sudo pmem-validate --version'
}

@test "the next run makes one call, with the inventory's layout, waiver and threshold" {
  declare_variables <<'YAML'
pmem_namespaces: {name: data, regions: 0}
pmem_waive: huge-pages
pmem_thresholds: {media_celsius: 70}
YAML
  run playbook validate -vvv
  expect_status 0
  [ "$(grep -c 'Using module file' <<<"$output")" -eq 1 ]
  expect_no_text 'changed: ['
  run python3 "$ROOT/tests/lab/support/read-certificate.py" "$BATS_FILE_TMPDIR/reports/$NODE.json"
  expect_check layout data pass
  expect_check huge-pages /mnt/data warn stripe-unit
  grep -q '"media_celsius": 70' "$BATS_FILE_TMPDIR/reports/$NODE.json"
}
