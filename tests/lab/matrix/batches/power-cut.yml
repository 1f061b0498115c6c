---
title: After a power cut
# In the lab, the kernel finds no labels on a module that isn't armed.
machine: [--no-labels]
background: [layout error nothing-to-certify]
restart: [--unarmed, "0", --without-module, "1"]
setups:
  unarmed_module:
    title: a module that isn't armed, under a filesystem in fstab
    make: |
      region=$(region_on $socket)
      ndctl create-namespace --force --reconfig namespace${region#region}.0 --mode fsdax
      continue_on /dev/pmem${region#region}; new_filesystem $name
      touch /mnt/$name/file # leaves a log to replay, which a read-only device can't take
    confirm: "! mount -o rw,dax /mnt/$name || ! touch /mnt/$name/file"
    full: [layout fail not-mounted, health fail failed-arm, persistence fail region-read-only]
    passive: same
    says: [nmem0]
  module_gone:
    title: a boot without one module, which later certificates remember
    spoil: keep_certificate
    confirm: keep_certificate; grep -q module-missing <(pmem-validate --passive --format json)
    full: [layout fail module-missing]
    passive: same
    remedy: command
