#!/usr/bin/env bats
# One run over three guests: one healthy, one spoiled, and one switched off.

load ../support/helpers

# The node that is off sorts first, so it is the one that Ansible picks to write the report.
OFF=$NODE-a HEALTHY=$NODE-b SPOILED=$NODE-c

setup_file() {
  lab stop "$OFF" "$HEALTHY" "$SPOILED"
  # This one loses its power while it boots, which spares the wait.
  lab start "$OFF" 2>"$BATS_FILE_TMPDIR/cut-short" &
  local starting=$!
  until lab list | grep -q "^$OFF running"; do
    kill -0 "$starting" || { cat "$BATS_FILE_TMPDIR/cut-short" && return 1; }
    sleep 1
  done
  lab cut-power "$OFF"
  wait "$starting" || true
  lab start "$HEALTHY" "$SPOILED"
  lab blank --labelled "$HEALTHY"
  lab blank --labelled "$SPOILED"
  lab inventory "$OFF" "$HEALTHY" "$SPOILED" >"$BATS_FILE_TMPDIR/fleet.json"
}

teardown_file() {
  lab stop "$OFF" "$HEALTHY" "$SPOILED"
}

setup() {
  cd "$BATS_FILE_TMPDIR" || return
}

fleet_playbook() {
  ansible-playbook -i fleet.json "$ROOT/playbooks/$1.yml" </dev/null 2>&1 3>&-
}

# Prints the verdicts in the three nodes' own files, and then in junit.xml.
verdicts() {
  python3 - "$OFF" "$HEALTHY" "$SPOILED" <<'EOF'
import json, sys
from xml.etree import ElementTree

junit = ElementTree.parse("reports/junit.xml")
print(*(json.load(open(f"reports/{host}.json"))["verdict"] for host in sys.argv[1:]))
print(*(junit.find(f"*[@name='{host}']//property").get("value") for host in sys.argv[1:]))
EOF
}

expect_verdicts() {
  run verdicts
  expect_text "$1"$'\n'"$1"
}

@test "a node that is off loses its old certificate, and doesn't keep the others from theirs" {
  mkdir reports
  echo '{"schema": 1, "verdict": "certified", "checks": []}' >"reports/$OFF.json"

  run fleet_playbook site
  expect_status 2
  expect_words "3 nodes - 1 unreachable, 2 certified" "UNREACHABLE $OFF" "reports/index.html"
  expect_verdicts "unreachable certified certified"
}

@test "healthy, spoiled and switched off are each reported as that, and the run fails" {
  NODE=$SPOILED on_node "device=\$(findmnt -no SOURCE /mnt/pmem0); umount /mnt/pmem0; mount \$device /mnt/pmem0"

  ANSIBLE_SHOW_CUSTOM_STATS=1 run fleet_playbook validate
  expect_status 2
  expect_words "3 nodes - 1 failed, 1 unreachable, 1 certified" "FAIL $SPOILED - page-cache-bypass"
  expect_words "$OFF: unreachable" "$HEALTHY: certified" "$SPOILED: failed"
  [ "$(awk '/failed=1/ { print $1 }' <<<"$output" | xargs)" = "$OFF $SPOILED" ]
  expect_verdicts "unreachable certified failed"

  run grep -o 'data-name="[^"]*"' reports/index.html
  expect_text "$(printf 'data-name="%s"\n' "$SPOILED" "$OFF" "$HEALTHY")"
  run cat reports/index.html
  expect_text "2 of 3 nodes need attention" '<span class="mark">emulated</span> 2 nodes' "/mnt/pmem0" "data1"
}

@test "an operator's own play, one node at a time, stops at the spoiled node and leaves the last one's result alone" {
  printf '%s\n' '[databases]' "$HEALTHY" "$SPOILED" "$OFF" >groups.ini
  cat >own.yml <<'YAML'
- hosts: databases
  serial: 1
  become: true
  gather_facts: false
  roles: [daxready.pmem.site]
  tasks:
    - debug: {msg: "deployed to {{ inventory_hostname }} at {{ pmem_devices[0].mount }}"}
YAML
  # Busy, so that site can't mount it again with DAX.
  NODE=$SPOILED start_holder 'open("/mnt/pmem0/busy", "w")'
  before=$(cat "reports/$OFF.json")

  run ansible-playbook -i groups.ini -i fleet.json own.yml </dev/null 3>&-
  expect_status 2
  expect_words "deployed to $HEALTHY at /mnt/pmem0" "1 certified" "Not reached so far: $OFF"
  expect_no_text "deployed to $SPOILED"
  [ "$(awk '/failed=1/ { print $1 }' <<<"$output" | xargs)" = "$SPOILED" ]
  [ "$(cat "reports/$OFF.json")" = "$before" ]
  grep -q '"verdict": "certified"' "reports/$HEALTHY.json"
  grep -Eq '"verdict": "(failed|refused)"' "reports/$SPOILED.json"
  grep -q "1 of 2 nodes needs\? attention" reports/index.html
}
