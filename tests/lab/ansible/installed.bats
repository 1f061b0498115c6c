#!/usr/bin/env bats
# The collection as users get it: installed outside the checkout, and run by a user with sudo.

load ../support/helpers
load ../support/installed

setup_file() {
  labelled_node
  make -s -C "$ROOT" build .venv-2.16/installed >/dev/null
}

@test "from the tarball, with ansible-core 2.16 and no compiler, a new node is certified" {
  install_tarball_with 2.16
  CC=/nonexistent run ansible-playbook -i inventory.json daxready.pmem.site </dev/null 3>&-
  expect_status 0
  expect_certified
  expect_mistake_to_reach_the_report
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
