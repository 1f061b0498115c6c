#!/usr/bin/env bats
# The collection as users get it: installed outside the checkout, and run by a user with sudo.

load helpers

setup_file() {
  labelled_node
  make -s -C "$ROOT" build .venv-2.16/installed >/dev/null
}

setup() {
  unset ANSIBLE_CONFIG
  export ANSIBLE_COLLECTIONS_PATH=$BATS_TEST_TMPDIR/collections
  cd "$BATS_FILE_TMPDIR" || return
  rm -rf reports
  lab inventory --user tester "$NODE" >inventory.json
}

@test "from the tarball, with ansible-core 2.16 and no compiler, a new node is certified" {
  bin=$ROOT/.venv-2.16/bin
  "$bin/ansible" --version </dev/null 2>&1 | grep -q 'core 2\.16\.'
  "$bin/ansible-galaxy" collection install "$ROOT"/build/daxready-pmem-*.tar.gz </dev/null 2>&1 | cat
  CC=/nonexistent run "$bin/ansible-playbook" -i inventory.json daxready.pmem.site </dev/null 3>&-
  expect_status 0
  expect_certified
}

@test "from a git URL, the validator is built and the node is certified" {
  on_node 'rm /usr/sbin/pmem-validate'
  ansible-galaxy collection install "git+file://$ROOT" </dev/null 2>&1 | cat
  run ansible-playbook -i inventory.json daxready.pmem.site </dev/null 3>&-
  expect_status 0
  expect_certified
  run lab shell --user tester "$NODE" sudo pmem-validate --passive </dev/null
  expect_status 0
}
