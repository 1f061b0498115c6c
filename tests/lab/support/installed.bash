# For the scenarios that use the collection as users get it: installed outside the checkout, and run by a user with sudo.

setup() {
  unset ANSIBLE_CONFIG
  export ANSIBLE_COLLECTIONS_PATH=$BATS_TEST_TMPDIR/collections
  cd "$BATS_FILE_TMPDIR" || return
  rm -rf reports
  lab inventory --user tester "$NODE" >inventory.json
}

# install_tarball_with VERSION: the rest of the test runs that version of ansible-core.
install_tarball_with() {
  PATH=$ROOT/.venv-$1/bin:$PATH
  [[ $(ansible --version </dev/null 2>&1) == *"core $1."* ]]
  ansible-galaxy collection install "$ROOT"/build/daxready-pmem-*.tar.gz </dev/null 2>&1 | cat
}

# An operator's own play, in which Ansible's validation of the role's arguments would stop the host first.
expect_mistake_to_reach_the_report() {
  echo '[{hosts: pmem, become: true, gather_facts: false, roles: [daxready.pmem.site]}]' >own-play.yml
  run ansible-playbook -i inventory.json own-play.yml -e '{"pmem_namespaces": [{"name": "{{ never_set }}"}]}' </dev/null 3>&-
  expect_status 2
  grep -q never_set "reports/$NODE.json"
}
