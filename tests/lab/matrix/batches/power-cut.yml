---
title: After a power cut
restart: [--unarmed, "0", --without-module, "1"]
setups:
  unarmed_module:
    title: a module that isn't armed, under a filesystem in fstab
    make: xfs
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
