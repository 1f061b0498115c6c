#!/usr/bin/env bats
# The suites that run only when named, on a guest's DAX mount.

load ../support/helpers

setup_file() {
  new_node --with databases
  labelled_node
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: data, mode: fsdax, regions: [0]}
pmem_benchmark_profile: tiny
pmem_benchmark_targets: [/mnt/data]
pmem_benchmark_progress_seconds: 300
YAML
  playbook provision
  on_node 'chmod 700 /mnt/data'
}

teardown_file() {
  lab stop "$NODE"
}

# results STATEMENTS: runs Python with the results that the playbook brought home as `results`.
results() {
  python -c "import json, sys; results = json.load(sys.stdin); $1" <"$BATS_FILE_TMPDIR/reports/benchmarks/$NODE/results.json"
}

@test "small pages spend more of their time in page faults than huge pages" {
  run playbook benchmark -e pmem_benchmark_suites=fault-profile
  expect_status 0
  expect_text "Page faults take"
  results 'share = {row["series"]: row["fault_share"] for row in results["measurements"]}
assert share["4 KiB pages"] > share["2 MiB pages"], share'
  grep -q 'handle_mm_fault;.*dax_iomap' "$BATS_FILE_TMPDIR/reports/benchmarks/$NODE"/stacks/*4-KiB*.folded
  on_node 'test ! -e /root/.debug'
}

@test "PostgreSQL and SQLite commit on a DAX mount, and what is not installed is listed" {
  run playbook benchmark -e pmem_benchmark_suites=applications
  expect_status 0
  results 'measured = {row["series"] for row in results["measurements"] if row["regions"] == [0] and row["p99_ns"] > 0}
assert measured >= {"PostgreSQL", "SQLite"}, results
assert {gap["series"] for gap in results["not_measured"] if not gap["failed"]} >= {"RocksDB", "Redis", "MariaDB"}'
  [ -z "$(on_node 'ls -A /mnt/data; pgrep -u nobody || true')" ]
}

@test "a directory on another filesystem is measured beside the mount" {
  run on_node 'pmem-bench /mnt/data --compare /var/tmp --profile tiny --suites log-sync'
  expect_status 0
  expect_text "Where is a log faster?" "on /var/tmp (ext4)" "on data in region 0"
}
