#!/usr/bin/env bats
# The example inventories, with the lab node in place of their hosts.

load helpers

setup() {
  labelled_node
}

provision_with() {
  run playbook site -i "$ROOT/inventory/$1.yml" --limit "$NODE"
  expect_status 0
  grep -q '"verdict": "certified"' "$BATS_FILE_TMPDIR/reports/$NODE.json"
}

@test "SAP HANA gets a DAX filesystem a socket, for an owner who doesn't exist yet" {
  provision_with sap-hana
  [ "$(on_node 'stat -c "%u:%g %a" /hana/pmem/HDB/pmem{0,1} | xargs')" = "1001:79 750 1001:79 750" ]
  on_node 'findmnt -no OPTIONS /hana/pmem/HDB/pmem1 | grep -q dax'
}

@test "DAOS gets bare devices through pmem_devices, and its own format is left alone" {
  provision_with daos
  cat >"$BATS_TEST_TMPDIR/engine.yml" <<'YAML'
- import_playbook: daxready.pmem.provision
- hosts: pmem
  gather_facts: false
  tasks:
    - debug: {msg: "scm_list={{ pmem_devices | map(attribute='device') | join(',') }}"}
YAML
  on_node 'mkfs.ext4 -q /dev/daxready/daos0; mkdir /mnt/daos0; mount /dev/daxready/daos0 /mnt/daos0'
  plant /mnt/daos0/pool
  run ansible-playbook -i "$BATS_FILE_TMPDIR/inventory.json" -i "$ROOT/inventory/daos.yml" --limit "$NODE" \
    "$BATS_TEST_TMPDIR/engine.yml" </dev/null 3>&-
  expect_status 0
  expect_text "changed=0" "scm_list=$(on_node 'realpath /dev/daxready/daos{0,1} | paste -sd,')"
  expect_planted /mnt/daos0/pool

  # A service in place of DAOS, which shows the configuration that it was started with.
  lab shell "$NODE" 'install -m 755 /dev/stdin /usr/local/sbin/resolve-pmem-links' <"$ROOT/inventory/daos/resolve-pmem-links"
  lab shell "$NODE" 'install -D -m 644 /dev/stdin /run/systemd/system/daos_server.service.d/pmem-links.conf' \
    <"$ROOT/inventory/daos/pmem-links.conf"
  on_node 'mkdir -p /etc/daos; echo "scm_list: [/dev/daxready/daos0, /dev/daxready/daos1]" >/etc/daos/daos_server.yml.in
    printf "[Service]\nType=oneshot\nExecStart=/bin/cp /etc/daos/daos_server.yml /run/started-with\n" \
      >/run/systemd/system/daos_server.service
    systemctl daemon-reload; systemctl start daos_server'
  # shellcheck disable=SC2016 # the guest expands it
  on_node 'grep -Fx "scm_list: [$(realpath /dev/daxready/daos0), $(realpath /dev/daxready/daos1)]" /run/started-with'
  run on_node 'echo /dev/daxready/gone >>/etc/daos/daos_server.yml.in; systemctl start daos_server'
  expect_status 1
  on_node 'rm -r /etc/daos /run/systemd/system/daos_server.service*; systemctl daemon-reload; systemctl reset-failed'

  run playbook validate -i "$ROOT/inventory/daos.yml" --limit "$NODE"
  expect_status 0
  expect_text /mnt/daos0
}

@test "Nova gets the devdax namespaces that its configuration names" {
  provision_with openstack-nova
  [ "$(on_node 'ndctl list -N -m devdax | grep \"name\" | cut -d\" -f4 | sort | xargs')" = \
    "large0 large1 small0_0 small0_1 small1_0 small1_1" ]
}
