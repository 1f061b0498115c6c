#!/usr/bin/env bats
# What else runs on a node: containers that see its mounts, and programs on a network mount that has died.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers

setup_file() {
  labelled_node
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: watched, regions: 0, size: 128MiB, filesystem: ext4}
  - {name: bound, regions: 0, size: 128MiB, filesystem: ext4}
  - {name: reached, regions: 0, size: 128MiB, filesystem: ext4}
YAML
  playbook provision
}

teardown_file() {
  stop_programs fuse exporter database backup
  stop_holder
  on_node 'losetup -D; rm -f /run/dead; ! grep -q " /srv/dead " /proc/mounts || umount --lazy --no-canonicalize /srv/dead'
}

# start_container NAME SOURCE TARGET [DIRECTORY]: as with `docker run -v SOURCE:TARGET:rslave -w DIRECTORY`.
start_container() {
  on_node "mkdir -p /run/container
    setsid unshare --mount --propagation slave sh -ec '
      mount -t tmpfs root /run/container; cd /run/container
      mkdir usr bin lib lib64 old proc .$3
      for system in usr bin lib lib64; do mount --bind /\$system \$system; done
      mount -t proc proc proc; mount --rbind $2 .$3
      pivot_root . old; umount --lazy /old; cd ${4:-/}; exec sleep 3600' >/dev/null 2>&1 &
    echo \$! >/run/$1.pid
    until [ \"\$(cat /proc/\$!/comm)\" = sleep ]; do kill -0 \$!; sleep 0.2; done"
}

pid_of() {
  on_node "cat /run/$1.pid"
}

stop_programs() {
  on_node "for name in $*; do"'
    [ -e /run/$name.pid ] || continue
    pid=$(cat /run/$name.pid); rm /run/$name.pid; kill $pid; tail --pid=$pid -s 0.1 -f /dev/null
  done'
}

start_dead_mount() {
  lab shell "$NODE" 'cat >/run/dead-mount.py' <"$ROOT/tests/lab/support/dead-mount.py"
  on_node 'mkdir -p /srv/dead; setsid python3 /run/dead-mount.py /srv/dead >/dev/null 2>&1 &
    echo $! >/run/fuse.pid
    until [ -e /srv/dead/file ]; do kill -0 $!; sleep 0.2; done
    losetup --read-only --find /srv/dead/file; udevadm settle'
  start_holder '[os.chdir("/srv/dead"), mmap.mmap(os.open("file", os.O_RDONLY), 4096, prot=mmap.PROT_READ)]'
  on_node 'touch /run/dead'
}

@test "a container is a user if it binds a mount or works in it, and not if it only sees the host's root" {
  plant /mnt/bound/file
  start_container exporter / /host
  start_container database /mnt/bound /data
  start_container backup / /host /host/mnt/reached
  run playbook teardown -e pmem_allow_destroy=all
  expect_status 2
  expect_words "bound is in use by process $(pid_of database) (sleep), through its own mount at /data" \
    "reached is in use by process $(pid_of backup) (sleep)"
  expect_no_text "process $(pid_of exporter) ("
  expect_no_text "watched is in use"
  expect_planted /mnt/bound/file
}

@test "with that container running, and files open on a dead mount, namespaces are removed and made" {
  stop_programs database backup
  start_dead_mount
  declare_variables <<'YAML'
pmem_namespaces:
  - {name: watched, regions: 0, state: absent}
  - {name: fresh, regions: 1, size: 128MiB, filesystem: ext4}
YAML
  run playbook provision -e pmem_allow_destroy=watched
  expect_status 0
  on_node "mountpoint -q /mnt/fresh; ! grep watched /proc/$(pid_of exporter)/mountinfo"
}

@test "a mount point under the dead mount is refused, and the lock is free afterwards" {
  declare_variables <<<'pmem_namespaces: {name: fresh, regions: 1, mount: /srv/dead/fresh}'
  run playbook provision
  expect_status 2
  expect_words "/srv/dead/fresh" "Declare another mount point"
  on_node 'mountpoint -q /mnt/fresh; flock --nonblock /run/daxready.lock true'
}
