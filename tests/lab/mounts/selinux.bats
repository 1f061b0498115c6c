#!/usr/bin/env bats
# A node on which SELinux is enforcing, with Debian's policy.

load ../support/helpers

setup_file() {
  new_node --with selinux --module-size 1024
  lab blank --labelled "$NODE"
  [ "$(on_node getenforce)" = Enforcing ]
  # The policy has a label for the first path, and none for the second.
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: web, regions: 0, mount: /srv/www, mount_options: [prjquota]}
  - {name: deep, regions: 1, mount: /mnt/pmem/deep, filesystem: ext4}
YAML
}

teardown_file() {
  lab stop "$NODE"
}

type_of() {
  on_node "stat -c %C '$1' | cut -d: -f3"
}

@test "new filesystems get the policy's label, or else their parent's, and the node is certified" {
  run playbook site
  expect_status 0
  expect_certified
  [ "$(type_of /srv/www)" = "$(on_node 'matchpathcon -n /srv/www | cut -d: -f3')" ]
  [ "$(type_of /mnt/pmem/deep)" = mnt_t ]
  [ "$(type_of /mnt/pmem/deep/lost+found)" = mnt_t ]
  [ "$(type_of /etc/fstab)" = etc_t ]
}

@test "a filesystem without a label fails, and the next run labels it and keeps the operator's label on the other" {
  # shellcheck disable=SC2016 # the guest expands it
  on_node 'chcon -t var_lib_t /srv/www
    device=$(findmnt -no SOURCE /mnt/pmem/deep); umount /mnt/pmem/deep
    debugfs -w -R "ea_rm / security.selinux" "$device"; mount /mnt/pmem/deep'
  [ "$(type_of /mnt/pmem/deep)" = unlabeled_t ]
  run on_node 'pmem-validate --passive --format json'
  expect_status 1
  expect_text '"selinux-unlabelled"'
  run playbook provision
  expect_status 0
  [ "$(type_of /mnt/pmem/deep)" = mnt_t ]
  [ "$(type_of /srv/www)" = var_lib_t ]
}

@test "a label that says unlabeled_t is not replaced, and the remedy mends it" {
  on_node 'chcon -t unlabeled_t /srv/www'
  run playbook provision
  expect_text changed=0
  run on_node 'pmem-validate --passive'
  expect_status 1
  expect_words 'restorecon -R /srv/www'
  on_node 'restorecon -R /srv/www'
}

@test "after a reboot the filesystems are back, and the node is certified" {
  lab reboot "$NODE"
  run on_node 'getenforce; pmem-validate'
  expect_status 0
  expect_text Enforcing
}
