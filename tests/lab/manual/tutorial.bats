#!/usr/bin/env bats
# Follows docs/tutorial.md word for word, and looks for the output that it shows. The page starts and stops its own node.
# Its "Before you start" is what `make test` and helpers.bash have done already.

load ../support/helpers
load ../support/pages

export HOST_VARS=tutorial/host_vars/n7.yml

setup_file() {
  lab stop "$NODE" n7
  ln -s "$ROOT/lab" "$ROOT/playbooks" "$ROOT/roles" "$BATS_FILE_TMPDIR"
}

setup() {
  cd "$BATS_FILE_TMPDIR" || return
}

teardown_file() {
  lab stop n7
}

@test "a blank node is previewed, and stays blank" {
  for step in 1 2 3; do follow tutorial "## $step."; done
  [ "$(lab shell n7 'ndctl list -N | grep -c \"raw\"' </dev/null)" = 2 ]
}

@test "it is provisioned and certified, and a second run changes nothing" {
  follow tutorial '## 4.'
  test -s reports/index.html
}

@test "a mount without DAX fails, and the remedy certifies the node again" {
  follow tutorial '## 5.'
  grep -q '"cause": "mounted-without-dax"' reports/n7.json
  follow tutorial '## 6.'
}

@test "teardown needs consent, and the clean-up leaves no node" {
  for step in 7 8; do follow tutorial "## $step."; done
  run lab list
  expect_no_text "n7 "
}

@test "output that a page shows is missed if it is absent or out of order, and so is a wrong exit status" {
  try() { # COMMAND [SHOWN...]
    mkdir -p "$BATS_TEST_TMPDIR/docs"
    printf '%s\n' '# Page' '```console' "\$ $1" "${@:2}" '```' >"$BATS_TEST_TMPDIR/docs/page.md"
    ROOT=$BATS_TEST_TMPDIR follow page '# '
  }
  run -0 try 'echo one two region0' 'one ... region1'
  run -1 try 'echo one two' three
  run -1 try 'echo one two' two one
  run -1 try 'true  # fails'
  run -1 try false
}
