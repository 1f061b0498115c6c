#!/usr/bin/env bats
# The sabotage matrix with every step: verdicts, export.yml and site.yml, remedies, and a reboot.
# The batches of failing hardware are in sick-modules.bats.

load ../support/helpers
load ../support/matrix

@test "filesystems made by hand" {
  run_batch filesystems
}

@test "boot entries written by hand" {
  run_batch boot
}

@test "LVM, device-mapper, md and LUKS" {
  run_batch stacks
}

@test "mounts that daxready made" {
  run_batch mounts
}

@test "namespaces, and devices that an application owns" {
  run_batch namespaces
}

@test "regions and modules that are switched off" {
  run_batch regions
}

@test "the vendors' guides, and other sound choices" {
  run_batch guides
}

@test "virtio-pmem" {
  run_batch virtio-pmem
}
