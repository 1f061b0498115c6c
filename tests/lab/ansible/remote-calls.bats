#!/usr/bin/env bats
# The number of remote calls doesn't depend on the number of namespaces.

load ../support/helpers

# count_calls NAMESPACES_A_REGION: the calls of a first site.yml, then those of a converged one.
count_calls() {
  labelled_node >&2
  on_node 'rm -f /usr/sbin/pmem-validate'
  declare_variables <<<"pmem_namespaces: {name: data, count: $1, size: 256MiB, filesystem: ext4}"
  for _ in first converged; do
    playbook site -vvv >"$BATS_TEST_TMPDIR/log" || {
      tail -n 40 "$BATS_TEST_TMPDIR/log" >&2
      return 1
    }
    grep -c 'SSH: EXEC' "$BATS_TEST_TMPDIR/log"
  done
}

@test "2 namespaces and 20 take the same remote calls" {
  few=$(count_calls 1)
  many=$(count_calls 10)
  echo "# calls of a first run and of a converged one: ${few//$'\n'/ and }" >&3
  [ "$(on_node 'findmnt -rno TARGET -t ext4 | grep -c ^/mnt/data')" = 20 ]
  expect_certified
  [ "$few" = "$many" ]
}
