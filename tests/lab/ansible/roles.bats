#!/usr/bin/env bats
# The roles in an operator's own play.

load ../support/helpers

setup_file() {
  labelled_node
}

# own_play [ARGUMENT...]: runs the play whose keys, but for the first few, are on standard input.
own_play() {
  local play=$BATS_TEST_TMPDIR/play.yml
  printf '%s\n' '- hosts: all' '  become: true' '  gather_facts: false' >"$play"
  sed 's/^/  /' >>"$play"
  lab inventory "$NODE" >"$BATS_FILE_TMPDIR/inventory.json"
  (cd "$BATS_FILE_TMPDIR" && ansible-playbook -i inventory.json "$play" "$@" </dev/null 2>&1 3>&-)
}

names() {
  on_node 'ndctl list -N | grep \"name\" | cut -d\" -f4 | sort | xargs'
}

@test "regions works alone, and namespaces runs twice with other variables" {
  run own_play <<'YAML'
roles:
  - daxready.pmem.regions
  - role: daxready.pmem.namespaces
    vars: {pmem_namespaces: [{name: one, regions: 0, size: 640MiB}]}
tasks:
  - import_role: {name: daxready.pmem.namespaces}
    vars: {pmem_namespaces: [{name: two, regions: 1, size: 640MiB}]}
  - debug: {msg: "entry={{ pmem_devices[0].entry }} uuids={{ pmem_devices[0].label_uuid != pmem_devices[0].info_uuid }}"}
YAML
  expect_status 0
  expect_text "entry=two uuids=True"
  [ "$(names)" = "one two" ]
}

@test "the modules take async, and the roles validate and report finish the node" {
  run own_play -e '{pmem_namespaces: [{name: one, regions: 0}, {name: two, regions: 1}]}' <<'YAML'
tasks:
  - daxready.pmem.pmem_apply: {stage: filesystems, variables: "{{ lookup('daxready.pmem.pmem_variables') }}"}
    async: 600
    poll: 5
    register: applied
  - daxready.pmem.pmem_validate: {passive: true}
    async: 600
    poll: 5
    register: validated
  - debug: {msg: "{{ applied.devices | map(attribute='mount') | join(',') }} {{ validated.certificate.verdict }}"}
  - import_role: {name: daxready.pmem.validate}
  - import_role: {name: daxready.pmem.report}
YAML
  expect_status 0
  expect_text "ASYNC OK" "/mnt/one,/mnt/two certified"
  expect_certified
}

@test "a dry run by tag shows what the real run would destroy" {
  plant /mnt/one/file
  declare_variables <<<'{pmem_namespaces: [{name: one, regions: 0, state: absent}], pmem_allow_destroy: [one]}'
  run playbook site --tags namespaces --check
  expect_status 0
  expect_words "DESTROY namespace one" "changed=1"
  expect_planted /mnt/one/file
}

@test "validate alone sets pmem_devices, and on a spoiled node turns the report red" {
  # shellcheck disable=SC2016 # the guest expands it
  on_node 'device=$(findmnt -no SOURCE /mnt/two); umount /mnt/two; mount "$device" /mnt/two'
  run own_play <<'YAML'
tasks:
  - block:
      - import_role: {name: daxready.pmem.validate}
      - import_role: {name: daxready.pmem.report}
    always:
      - debug: {msg: "names={{ pmem_devices | map(attribute='name') | join(',') }}"}
YAML
  expect_status 2
  expect_text "names=one,two"
  grep -q '"verdict": "failed"' "$BATS_FILE_TMPDIR/reports/$NODE.json"
}
